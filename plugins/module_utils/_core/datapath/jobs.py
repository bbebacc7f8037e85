"""What the modules metadata_datapath and metadata_datapath_info do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import RackwrightError
from ..files.parcel import Files
from ..findings import as_dicts, codes_named, counted, errors_in, fail_on_error, silence
from ..plan import Run
from . import store
from .converge import Datapath
from .diagnosis import follow_request, health_findings
from .domains import read_claims
from .joining import Claims
from .model import Port
from .ovsdb import Switch
from .ports import PLACED
from .removal import plan_removal, remove
from .settings import Host, Settings, absolute

_NOT_STORED = ("state", "_parcel")


def converge_host(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    if options["state"] == "absent":
        return _remove(Host.from_options(options), run)
    settings, stored = Settings.from_options(options), {k: v for k, v in options.items() if k not in _NOT_STORED}
    folder = settings.host.folder
    with store.Turn(folder) as turn, Switch(settings.host.ovsdb) as switch:
        datapath, claims = Datapath(settings, switch), _claims(settings)
        plan, saving = datapath.plan(claims), store.plan_save(folder, stored)
        datapath.vet()
        result = {**run.result([*saving, *plan.changes], plan.findings), "ports": _described(plan.served)}
        if result["changed"] and not run.check_mode:
            if saving:
                turn.make_folder()
                store.save(folder, stored)
            try:
                datapath.apply(plan, claims)
            except RackwrightError as error:
                raise RackwrightError(str(error), {"changed": True, "findings": result["findings"]}) from None
    fail_on_error(plan.findings, f", and serves {counted(len(plan.served), 'port')}", result)
    return result


def report_health(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    folder, ignored = Path(absolute(options, "state_dir")), codes_named(options["ignore"])
    with store.Turn(folder):
        stored = store.load(folder)
        if stored is None:
            return {"changed": False, "configured": False, "healthy": False, "ports": [], "findings": []}
        settings, reconciler = Settings.from_stored(stored, folder), store.reconciler_runs(folder)
        with Switch(settings.host.ovsdb) as switch:
            datapath = Datapath(settings, switch)
            plan = datapath.plan(_claims(settings))
            live = datapath.proxy.served()
    # Nova may be slow to answer, and the reconciler must not wait for that.
    findings = silence([*plan.findings, *health_findings(settings, plan, reconciler)], ignored | settings.ignored)
    return {
        "changed": False,
        "configured": True,
        "healthy": not errors_in(findings),
        "reconciler": reconciler,
        "haproxy": live is not None,
        "lease": settings.lease,
        "ports": _described(plan.served),
        "drift": run.result(plan.changes, [])["changes"],
        "findings": as_dicts(findings),
        **({"request": follow_request(options["port"], datapath, plan, live)} if options["port"] else {}),
    }


def _remove(host: Host, run: Run) -> dict[str, Any]:
    with store.Turn(host.folder), Switch(host.ovsdb) as switch:
        removal = plan_removal(host, switch)
        if removal.changes and not run.check_mode:
            remove(removal, host, switch)
    return {**run.result(removal.changes, []), "ports": []}


def _claims(settings: Settings) -> Claims:
    if settings.ports is None:
        return Claims(*read_claims(settings.libvirt_uri), from_domains=True)
    return Claims(settings.ports, [])


def _described(ports: Sequence[Port]) -> list[dict[str, Any]]:
    return [
        {**{field: getattr(port, field) for field in PLACED}, "next_hops": [hop._asdict() for hop in port.next_hops]}
        for port in ports
    ]
