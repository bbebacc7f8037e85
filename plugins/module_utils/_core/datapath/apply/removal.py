"""Take away all that the datapath has made on a host, and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...codes import Code
from ...findings import Finding
from ...plan import PartChange
from .. import store
from ..model import Host
from ..ofctl import Ofctl
from ..ovsdb import Switch
from ..plan.flow_changes import BridgeFlows, BridgePlan, plan_bridge
from ..plan.layout import is_marked, marked_ports, refuse_newer
from ..proxy import service
from .converge import live_flows


class Removal(NamedTuple):
    flows: Sequence[BridgePlan]
    bridges: Sequence[str]
    ports: Sequence[str]
    changes: Sequence[PartChange]
    findings: Sequence[Finding]


def plan_removal(host: Host, switch: Switch) -> Removal:
    """By our marks, not by the names in the options, which may have changed since."""
    flows, bridges, ports, changes = [], [], [], service.plan_removal(host.folder)
    for name, bridge in switch.bridges().items():
        refuse_newer(f"The bridge {name}", bridge.columns)
        ours = marked_ports(bridge)
        if is_marked(bridge.columns):
            bridges.append(name)
            changes.append(PartChange(f"bridge {name}", {"ports": sorted(bridge.ports)}, {}))
        elif ours or name == host.integration_bridge:
            flows.append(plan_bridge(BridgeFlows(name, {}, live_flows(Ofctl(host), name, table=0)), set()))
            ports += ours
            changes += [*flows[-1].changes, *(PartChange(f"port {port}", {"bridge": name}, {}) for port in ours)]
    files = [host.folder / name for name in (store.SETTINGS, store.RECONCILER_LOCK)]
    changes += [PartChange(str(path), {"exists": True}, {}) for path in files if path.exists()]
    findings = []
    if bridges and not host.folder.exists():
        text = (
            "the folder does not exist, although the host has a datapath, so its haproxy and reconciler were not "
            "found and may still run. Run again with the state_dir that it was set up with."
        )
        findings.append(Finding(Code.INCOMPLETE_LISTING, "state_dir", text, subject=str(host.folder)))
    return Removal(flows, bridges, ports, changes, findings)


def remove(removal: Removal, host: Host, switch: Switch) -> None:
    """The settings go first: a reconciler that finds none ends, and does not put back what is gone."""
    try:
        for name in (store.SETTINGS, store.RECONCILER_LOCK):
            (host.folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise store.unusable(host.folder, error) from None
    for side in removal.flows:
        Ofctl(host).write(side.bridge, (flow.deletion for flow in side.delete))
    service.remove(host.folder)
    if removal.bridges or removal.ports:
        switch.remove(removal.bridges, removal.ports)
    with suppress(OSError):  # it may hold files that are not ours
        host.folder.rmdir()
