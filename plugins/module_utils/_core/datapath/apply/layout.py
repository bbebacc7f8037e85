"""Make the metadata bridge, its tap and the patch between the bridges."""

from __future__ import annotations

from collections.abc import Mapping

from ...errors import RackwrightError
from ...findings import listed
from ..ovsdb import Bridge, Switch
from ..plan.layout import Layout, own_port


def apply_layout(layout: Layout, name: str, switch: Switch) -> None:
    def missing(bridges: Mapping[str, Bridge]) -> list[str]:
        found = ((wanted, own_port(wanted, bridges)) for wanted in layout.ports)
        return [
            f"{wanted.name} ({(port and port.interface['error']) or 'no answer'})"
            for wanted, port in found
            if port is None or port.ofport != wanted.interface["ofport_request"]
        ]

    if layout.dead:
        switch.remove([], layout.dead)
    switch.lay_out(name, layout.bridge, layout.ports, layout.unwanted)
    if switch.bridges_when(lambda bridges: not missing(bridges)) is None:
        raise RackwrightError(f"ovs-vswitchd did not add {listed(missing(switch.bridges()))}. See its log.")
