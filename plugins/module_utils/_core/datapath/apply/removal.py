"""Take away all that the datapath has made on a host, and nothing else."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...codes import Code
from ...findings import Finding, listed
from ...plan import PartChange
from .. import store
from ..model import Host
from ..ofctl import Ofctl
from ..ovsdb import Switch
from ..plan.flow_changes import BridgeFlows, BridgePlan, plan_bridge
from ..plan.layout import foreign_ports, is_marked, marked_ports, refuse_newer
from ..proxy import service
from .converge import live_flows

_OUR_KEYS = "rackwright-"


class Removal(NamedTuple):
    flows: Sequence[BridgePlan]
    bridges: Sequence[str]
    ports: Sequence[str]
    given_up: Mapping[str, Mapping[str, str]]  # bridges that others use by now, each with its external_ids
    files: Sequence[Path]
    changes: Sequence[PartChange]
    findings: Sequence[Finding]


def plan_removal(host: Host, switch: Switch, *, for_good: bool) -> Removal:
    """By our marks, not by the names in the options, which may have changed since.

    Unless it is `for_good`, the settings stay, and the reconciler can come back.
    """
    flows: list[BridgePlan] = []
    bridges, ports, given_up, findings, changes = [], [], {}, [], service.plan_removal(host.folder)
    # From the guests' end.
    for name, bridge in sorted(switch.bridges().items(), key=lambda item: is_marked(item[1].columns)):
        refuse_newer(f"The bridge {name}", bridge.columns)
        ours, was_ours = marked_ports(bridge), is_marked(bridge.columns)
        if was_ours and not foreign_ports(bridge):
            bridges.append(name)
            changes.append(PartChange(f"bridge {name}", {"ports": sorted(bridge.ports)}, {}))
        elif ours or was_ours or name == host.integration_bridge:
            live = live_flows(Ofctl(host), name, table=None if was_ours else 0)
            flows.append(plan_bridge(BridgeFlows(name, {}, live), set()))
            ports += ours
            changes += [*flows[-1].changes, *(PartChange(f"port {port}", {"bridge": name}, {}) for port in ours)]
            if was_ours:
                given_up[name] = bridge.columns["external_ids"]
                changes.append(PartChange(f"bridge {name}", {"ours": True}, {"ours": False}))
                findings.append(_kept(name, foreign_ports(bridge)))
    files = [path for path in store.files_of(host.folder) if path.exists()] if for_good else []
    changes += [PartChange(str(path), {"exists": True}, {}) for path in files]
    if (bridges or given_up) and not host.folder.exists():
        text = (
            "the folder does not exist, although the host has a datapath, so its haproxy and reconciler were not "
            "found and may still run. Run again with the state_dir that it was set up with."
        )
        findings.append(Finding(Code.INCOMPLETE_LISTING, "state_dir", text, subject=str(host.folder)))
    return Removal(flows, bridges, ports, given_up, files, changes, findings)


def remove(removal: Removal, host: Host, switch: Switch) -> None:
    """The settings go first: a reconciler that finds none ends, and does not put back what is gone."""
    store.delete(removal.files)
    for side in removal.flows:
        Ofctl(host).write(side.bridge, (flow.deletion for flow in side.delete))
    service.remove(host.folder)
    if removal.bridges or removal.ports:
        switch.remove(removal.bridges, removal.ports)
    for name, ids in removal.given_up.items():  # last, so that a run that is cut short finds the bridge again
        switch.replace_ids(name, ids, {key: value for key, value in ids.items() if not key.startswith(_OUR_KEYS)})
    with suppress(OSError):  # it may hold the settings, or files that are not ours
        host.folder.rmdir()


def _kept(bridge: str, ports: Sequence[str]) -> Finding:
    text = f"it has ports that are not ours ({listed(sorted(ports))}), so it stays, and only our parts of it go."
    return Finding(Code.RIVAL_DATAPATH, None, text, subject=f"bridge {bridge}", lenient=True)
