"""What the modules metadata_datapath and metadata_datapath_info do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..codes import Code
from ..deadline import within
from ..errors import RackwrightError
from ..files.transfer import Files
from ..findings import Notes, as_dicts, codes_named, counted, errors_in, fail_on_error, silence
from ..plan import Run
from . import store
from .converge import Datapath
from .diagnosis import follow_request, health_findings, nova_findings
from .domains import read_claims
from .joining import Claims
from .model import Port
from .ovsdb import Switch
from .ports import PLACED
from .removal import plan_removal, remove
from .settings import Host, Settings, absolute

LIBVIRT_SECONDS = 60
_NOT_STORED = ("state", "_files")


def converge_host(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    if options["state"] == "absent":
        ignored = codes_named(options["ignore"])
        return _remove(Host.from_options(options), ignored, run)
    settings, stored = Settings.from_options(options), {k: v for k, v in options.items() if k not in _NOT_STORED}
    with Notes(settings.ignored) as notes:
        notes.add(settings.findings)
        return _converge(settings, stored, notes, run)


def _converge(settings: Settings, stored: Mapping[str, Any], notes: Notes, run: Run) -> dict[str, Any]:
    folder, claims = settings.host.folder, _claims(settings)
    with store.Turn(folder) as turn, Switch(settings.host.ovsdb) as switch:
        datapath = Datapath(settings, switch)
        plan, saving = datapath.plan(claims), store.plan_save(folder, stored)
        notes.add(plan.findings)  # a bad port does not stop the others
        datapath.vet()
        if _is_new_way_to_nova(settings):
            # Diverting would take a path that works from every guest of the host.
            notes.add_or_stop(nova_findings(settings, plan))
        result = {**run.result([*saving, *plan.changes], plan.findings), "ports": _described(plan.served)}
        if result["changed"] and not run.check_mode:
            if saving:
                turn.make_folder()
                store.save(folder, stored)
            try:
                datapath.apply(plan, claims)
            except RackwrightError as error:
                raise RackwrightError(str(error), {"changed": True}) from None
    fail_on_error(plan.findings, f", and serves {counted(len(plan.served), 'port')}", result)
    return result


def report_health(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    folder, ignored = Path(absolute(options, "state_dir")), codes_named(options["ignore"])
    stored = store.load(folder)
    if stored is None:
        return {"changed": False, "configured": False, "healthy": False, "ports": [], "findings": []}
    settings = Settings.from_stored(stored, folder)
    claims = _claims(settings)
    with store.Turn(folder), Switch(settings.host.ovsdb) as switch:
        datapath, reconciler = Datapath(settings, switch), store.reconciler_runs(folder)
        plan, live = datapath.plan(claims), datapath.proxy.served()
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


def _remove(host: Host, ignored: frozenset[Code], run: Run) -> dict[str, Any]:
    with store.Turn(host.folder), Switch(host.ovsdb) as switch:
        removal = plan_removal(host, switch)
        if removal.changes and not run.check_mode:
            remove(removal, host, switch)
    return {**run.result(removal.changes, silence(removal.findings, ignored)), "ports": []}


def _claims(settings: Settings) -> Claims:
    """Call it outside one's turn, so that a libvirt that hangs does not hold up the reconciler."""
    if settings.ports is not None:
        return settings.listed_claims
    late = RackwrightError(f"libvirt at {settings.libvirt_uri} did not answer within {LIBVIRT_SECONDS} s. Restart it.")
    return Claims(*within(LIBVIRT_SECONDS, lambda: read_claims(settings.libvirt_uri), late), from_domains=True)


def _is_new_way_to_nova(settings: Settings) -> bool:
    """With the old one, a repair must not depend on Nova being up."""
    stored = store.load(settings.host.folder)
    try:
        return stored is None or Settings.from_stored(stored, settings.host.folder).proxy != settings.proxy
    except RackwrightError:
        return True


def _described(ports: Sequence[Port]) -> list[dict[str, Any]]:
    return [
        {**{field: getattr(port, field) for field in PLACED}, "next_hops": [hop._asdict() for hop in port.next_hops]}
        for port in ports
    ]
