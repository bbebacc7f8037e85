"""The metadata datapath on a host, its offline forms and its site file. Neutron's side is in cloud/api.py."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..codes import Code
from ..deadline import within
from ..errors import RackwrightError
from ..files.transfer import Files
from ..findings import NOTHING_WRITTEN, Finding, Notes, as_dicts, counted, errors_in, fail_on_error, silence
from ..plan import PartChange, Run
from ..services.host_software import require_software
from . import store
from .apply.converge import Datapath
from .apply.removal import plan_removal, remove
from .check import drift_findings, health_findings, weak_settings
from .diagnosis import follow_request, nova_findings, way_of
from .domains import read_claims
from .metrics import require_place
from .model import DEAD_VLAN, Claims, Host, Port, Settings
from .options import DatapathOptions, FlowOptions, HealthOptions, ProxyOptions
from .ovsdb import Switch
from .parse.ports import MAPPED, PLACED, parse_ports
from .parse.proxy import parse_proxy
from .parse.reader import OptionReader
from .parse.settings import parse_host, parse_lease, parse_provider, parse_settings, parse_wiring
from .parse.site_file import SITE_FILE
from .plan.flows import port_flows, shared_flows
from .proxy.configuration import Installed, render
from .proxy.identities import Signer, as_text

__all__ = ["SITE_FILE", "DatapathOptions", "FlowOptions", "HealthOptions", "ProxyOptions"]

LIBVIRT_SECONDS = 60


def converge_host(options: DatapathOptions, files: Files, run: Run) -> dict[str, Any]:
    reader = OptionReader(options)
    if options.state == "absent":
        host, ignored = parse_host(reader), reader.ignored()
        reader.require_usable(NOTHING_WRITTEN)
        return _remove(host, ignored, run)
    settings = parse_settings(reader)
    with Notes(settings.ignored) as notes:
        if reader.errors:
            notes.add_or_stop([*reader.errors, *settings.findings])
        notes.add(settings.findings)
        return _converge(settings, options, notes, run)


def report_health(options: HealthOptions, files: Files, run: Run) -> dict[str, Any]:
    reader = OptionReader(options)
    folder, ignored = Path(reader.folder("state_dir")), reader.ignored()
    reader.require_usable()
    stored = store.load(folder)
    if stored is None:
        return {"changed": False, "configured": False, "healthy": False, "ports": [], "findings": []}
    settings = store.settings_of(stored, folder)
    _require_software(settings)
    with Switch(settings.host) as switch:
        datapath = Datapath(settings, switch)
        with store.locked(folder):
            obstacle, reconciler = datapath.obstacle(), store.reconciler_runs(folder)
            state = {"changed": False, "configured": True, "reconciler": reconciler, "lease": settings.lease}
            if obstacle:
                return {**state, **_health_aside(obstacle, datapath, options.port, run)}
        claims = _claims(settings)
        with store.locked(folder):
            plan, live = datapath.plan(claims), datapath.proxy.served()
    # Nova may be slow to answer, and the reconciler must not wait for that.
    findings = [*plan.findings, *health_findings(settings, plan.changes, reconciler), *nova_findings(settings, plan)]
    findings = silence(findings, ignored | settings.ignored)
    return {
        **state,
        "healthy": not errors_in(findings),
        "haproxy": live is not None,
        "ports": _described(plan.served),
        "drift": run.result(plan.changes, [])["changes"],
        "findings": as_dicts(findings),
        **({"request": follow_request(options.port, datapath, plan, live)} if options.port else {}),
    }


def render_flows(options: FlowOptions) -> dict[str, list[str]]:
    reader = OptionReader(options)
    provider, wiring, lease = parse_provider(reader), parse_wiring(reader), parse_lease(reader)
    ports, findings = parse_ports(reader, provider, PLACED)
    for port in (port for port in ports if port.ofport == wiring.integration_patch):
        text = f"ofport {port.ofport} is integration_patch_ofport. Give the port's own number."
        findings.append(Finding(Code.INVALID_FIELD, "ofport", text, subject=port.id))
    fail_on_error([*reader.errors, *findings])
    ports = [port for port in ports if port.vlan != DEAD_VLAN]
    groups = [shared_flows(provider, wiring, ports, lease)]
    groups += [port_flows(port, provider, wiring, lease) for port in ports]
    return {
        "integration": [line for flows in groups for line in flows.integration],
        "metadata": [line for flows in groups for line in flows.metadata],
    }


def render_proxy(options: ProxyOptions) -> dict[str, Any]:
    reader = OptionReader(options)
    provider, proxy, ignored = parse_provider(reader), parse_proxy(reader), reader.ignored()
    ports, findings = parse_ports(reader, provider, MAPPED)
    findings = silence([*findings, *weak_settings(proxy)], ignored, writing=True)
    fail_on_error([*reader.errors, *findings])
    entries = Signer(proxy.secret, provider).entries({port.meta_ip: port.identity for port in ports})
    return {"config": render(proxy, provider, Installed()), "map": as_text(entries), "findings": as_dicts(findings)}


def _converge(settings: Settings, options: DatapathOptions, notes: Notes, run: Run) -> dict[str, Any]:
    _require_software(settings)
    folder = settings.host.folder
    with Switch(settings.host) as switch, ExitStack() as held:
        datapath = Datapath(settings, switch)
        with store.locked(folder):  # before libvirt is asked, which must not hold this up
            _give_way(datapath, notes, run)
        claims = _claims(settings)
        has_folder = held.enter_context(store.locked(folder))
        _give_way(datapath, notes, run)
        plan, saving, old = datapath.plan(claims), store.plan_save(folder, options), store.usable_settings(folder)
        notes.add(plan.findings)  # a bad port does not stop the others
        datapath.preflight()
        require_place(settings.metrics_file)
        # Diverting would take a path that works from every guest. With the old way, a repair must not need Nova.
        if old is None or old.proxy != settings.proxy:
            notes.add_or_stop(nova_findings(settings, plan))
        moved = [old.metrics_file] if old and old.metrics_file and old.metrics_file != settings.metrics_file else []
        stale = [PartChange(str(path), {"exists": True}, {}) for path in moved if path.exists()]
        result = {**run.result([*saving, *stale, *plan.changes], plan.findings), "ports": _described(plan.served)}
        if result["changed"] and not run.check_mode:
            if not has_folder:
                held.enter_context(store.locked(folder, create=True))
            store.delete(moved)
            if saving:
                store.save(folder, options)
            try:
                datapath.apply(plan, claims)
            except RackwrightError as error:
                raise RackwrightError(str(error), {"changed": True}) from None
    fail_on_error(plan.findings, f", and serves {counted(len(plan.served), 'port')}", result)
    return result


def _give_way(datapath: Datapath, notes: Notes, run: Run) -> None:
    """Fails at an obstacle. What runs is taken away only if its own settings meet one too, and not for a typo."""
    obstacle = datapath.obstacle()
    if obstacle is None:
        return
    stored, switch = store.usable_settings(datapath.settings.host.folder), datapath.switch
    if stored is None or Datapath(stored, switch).obstacle() is None:
        fail_on_error([*notes.findings, obstacle], NOTHING_WRITTEN)
        return
    removal = plan_removal(stored.host, switch, for_good=False)
    if removal.changes and not run.check_mode:
        remove(removal, stored.host, switch)
    result = {**run.result(removal.changes, []), "ports": []}
    fail_on_error([*notes.findings, obstacle], ", so the datapath steps aside and serves no port", result)


def _health_aside(obstacle: Finding, datapath: Datapath, port: str | None, run: Run) -> dict[str, Any]:
    left = plan_removal(datapath.settings.host, datapath.switch, for_good=False).changes
    return {
        "healthy": False,
        "haproxy": datapath.proxy.runs(),
        "ports": [],
        "drift": run.result(left, [])["changes"],
        "findings": as_dicts([obstacle, *drift_findings(left)]),
        **({"request": way_of(port, lambda _: [("identity", obstacle.message)])} if port else {}),
    }


def _remove(host: Host, ignored: frozenset[Code], run: Run) -> dict[str, Any]:
    require_software(host.deployment, ["ovsdbapp"])
    with store.locked(host.folder), Switch(host) as switch:
        removal = plan_removal(host, switch, for_good=True)
        if removal.changes and not run.check_mode:
            remove(removal, host, switch)
    return {**run.result(removal.changes, silence(removal.findings, ignored)), "ports": []}


def _require_software(settings: Settings) -> None:
    libraries = ["ovsdbapp", "Jinja2", *(["libvirt-python"] if settings.ports is None else [])]
    require_software(settings.host.deployment, libraries, [settings.host.haproxy[0], settings.host.ip[0]])


def _claims(settings: Settings) -> Claims:
    """Call it before the folder is locked, so that a libvirt that hangs does not hold up the reconciler."""
    if settings.ports is not None:
        return settings.listed_claims
    uri, deployment = settings.libvirt_uri, settings.host.deployment
    late = RackwrightError(f"libvirt at {uri} did not answer within {LIBVIRT_SECONDS} s. Restart it.")
    return within(LIBVIRT_SECONDS, lambda: read_claims(uri, deployment), late)


def _described(ports: Sequence[Port]) -> list[dict[str, Any]]:
    return [
        {**{field: getattr(port, field) for field in PLACED}, "next_hops": [hop._asdict() for hop in port.next_hops]}
        for port in ports
    ]
