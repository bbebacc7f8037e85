"""Who else serves metadata on this host, so that we must not: OVN, or Neutron's extension metadata_path."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...codes import Code
from ...findings import Finding
from ..model import Settings
from ..ovsdb import Bridge
from .layout import foreign_ports, is_marked

_OF_OVN = ("ovn-startup-ts", "ovn-nb-cfg")  # what ovn-controller notes on its bridge
# The extension's names. It takes over a bridge that is there, also one of ours.
_BRIDGE, _TAP, _PATCH = "br-meta", "tap-meta", "phy-"


def find_rival(settings: Settings, bridges: Mapping[str, Bridge], switch_ids: Mapping[str, str]) -> Finding | None:
    text = _ovn(settings.host.integration_bridge, bridges, switch_ids) or _neutron(settings, bridges)
    return Finding(Code.RIVAL_DATAPATH, None, text, subject="datapath") if text else None


def _ovn(inner: str, bridges: Mapping[str, Bridge], switch_ids: Mapping[str, str]) -> str | None:
    """An ovn-controller that has another bridge serves something else, such as Kubernetes."""
    signs = [f"{key} of the bridge" for key in _OF_OVN if inner in bridges and key in _ids(bridges[inner])]
    if switch_ids.get("ovn-remote") and switch_ids.get("ovn-bridge", "br-int") == inner:
        signs.append("ovn-remote of Open_vSwitch")
    if not signs:
        return None
    return (
        f"this is an OVN host: {inner} belongs to ovn-controller, and the datapath works only beside Neutron's OVS "
        "agent. OVN's own metadata agent already serves the guests here, so leave the host out. If OVN has left the "
        f"host for good, remove these external_ids: {', '.join(signs)}."
    )


def _neutron(settings: Settings, bridges: Mapping[str, Bridge]) -> str | None:
    """The text names no guest's port, so that the reconciler need not log it anew for each."""
    inner = settings.host.integration_bridge
    theirs = [name for name, bridge in bridges.items() if name != inner and _is_neutrons(bridge, settings)]
    plugs = bridges[inner].ports if inner in bridges else {}
    has_keys = any("provider_ip" in plug.port["other_config"] for plug in plugs.values())
    if not theirs and not has_keys:
        return None
    if has_keys or any(_has_agents_ports(bridges[name]) for name in theirs):
        cause = "Neutron's own metadata datapath (the agent's extension metadata_path) is on this host, or was"
    else:
        cause = (
            f"the bridge {theirs[0]} is not ours. Set metadata_bridge, unless it was made for Neutron's metadata_path"
        )
    patches = [patch for name in theirs or [_BRIDGE] if (patch := f"int-{name}") in plugs]
    steps = " ".join(f"({number}) {step}" for number, step in enumerate(_way_out(inner, theirs, patches), 1))
    return f"{cause}. To keep that one, set state: absent. To use ours instead: {steps}"


def _way_out(inner: str, bridges: list[str], patches: list[str]) -> Iterator[str]:
    yield "Take metadata_path out of the OVS agent's extensions, and meta out of its bridge_mappings. Restart it."
    yield "End the haproxy that outlives it, whose command line names host_metadata_proxy."
    commands = [*(f"ovs-vsctl del-br {name}" for name in bridges), *(f"ovs-vsctl del-port {name}" for name in patches)]
    commands.append(
        f"for port in $(ovs-vsctl list-ports {inner}); do "
        "ovs-vsctl remove Port $port other_config provider_ip provider_mac; done"
    )
    yield f"Run: {'; '.join(commands)}"


def _is_neutrons(bridge: Bridge, settings: Settings) -> bool:
    name, ours = bridge.columns["name"], is_marked(bridge.columns)
    if name == settings.metadata_bridge and not ours:
        return True
    return _has_agents_ports(bridge) if ours or name == _BRIDGE else _TAP in foreign_ports(bridge)


def _has_agents_ports(bridge: Bridge) -> bool:
    """The patch comes first, seconds before the agent replaces the tap and starts its haproxy."""
    return any(name == _TAP or name.startswith(_PATCH) for name in foreign_ports(bridge))


def _ids(bridge: Bridge) -> Mapping[str, str]:
    ids: Mapping[str, str] = bridge.columns["external_ids"]
    return ids
