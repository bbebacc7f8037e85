"""Render the flows of a list of ports, without a host."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..findings import fail_on_error
from .flows import Wiring, port_flows, shared_flows
from .model import DEAD_VLAN, Provider
from .ports import LAST_OFPORT, PLACED, read_ports
from .settings import lease_of


def render_flows(options: Mapping[str, Any]) -> dict[str, list[str]]:
    provider, wiring, lease = Provider.from_options(options), _wiring(options), lease_of(options)
    ports, findings = read_ports(options.get("ports"), provider, PLACED)
    fail_on_error(findings)
    for port in ports:
        if port.ofport == wiring.integration_patch:
            raise InputError(
                f"{port.id}: ofport {port.ofport} is integration_patch_ofport. Give the port's own number."
            )
    groups = [shared_flows(provider, wiring)]
    groups += [port_flows(port, provider, wiring, lease) for port in ports if port.vlan != DEAD_VLAN]
    return {
        "integration": [line for flows in groups for line in flows.integration],
        "metadata": [line for flows in groups for line in flows.metadata],
    }


def _wiring(options: Mapping[str, Any]) -> Wiring:
    names = [f"{field}_ofport" for field in Wiring._fields]
    for name in names:
        if not 1 <= options[name] <= LAST_OFPORT:
            raise InputError(f"{name} is {options[name]}. Give a number from 1 to {LAST_OFPORT}.")
    wiring = Wiring(*(options[name] for name in names))
    if wiring.metadata_patch == wiring.tap:
        raise InputError(f"metadata_patch_ofport and tap_ofport are both {wiring.tap}. Give each port its own number.")
    return wiring
