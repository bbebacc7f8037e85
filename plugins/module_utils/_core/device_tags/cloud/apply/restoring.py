"""Make a port again that Nova has deleted at its detach."""

from __future__ import annotations

from ipaddress import ip_address
from typing import Any

from ....services.neutron import Neutron
from ..model import FORMERLY, Body, Saved
from ..ports import COPIED, KEPT, is_same


class PortRestorer:
    def __init__(self, neutron: Neutron) -> None:
        self._neutron = neutron

    def find(self, port: Body) -> Body | None:
        """The port as it is now, or the copy that has replaced it."""
        found = self._neutron.ports({"id": port["id"]})
        if not found:
            query = {field: port[field] for field in ("network_id", "mac_address")}
            found = [one for one in self._neutron.ports(query) if is_same(one, port)]
        return found[0] if found else None

    def floating_ips(self, port_id: str) -> dict[str, str]:
        return {one["id"]: one["fixed_ip_address"] for one in self._neutron.floating_ips({"port_id": port_id})}

    def revive(self, title: str, saved: Saved) -> Body:
        """The port, made again if Nova has deleted it. Each part can be repeated after a kill."""
        port = self.find(saved.port) or self._neutron.create_port(title, _copy_of(saved.port))
        if port["id"] == saved.id:
            return port
        port = self.label(title, port, *saved.port.get("tags", ()), KEPT, FORMERLY + saved.id)
        for floating in self._neutron.floating_ips({"id": list(saved.floating_ips)}) if saved.floating_ips else ():
            if not floating["port_id"]:
                self._neutron.point_floating_ip(floating["id"], port["id"], saved.floating_ips[floating["id"]])
        return port

    def restore_dns_name(self, title: str, saved: Saved) -> None:
        """Nova clears it at the detach, and sets the server's host name at the attach."""
        name = saved.port.get("dns_name")
        port = self.find(saved.port) if name else None
        if port and port.get("dns_name") != name:
            self._neutron.update_port(title, port["id"], {"dns_name": name})

    def label(self, title: str, port: Body, *labels: str) -> Body:
        wanted = sorted({*port.get("tags", ()), *labels})
        if wanted != sorted(port.get("tags", ())):
            self._neutron.label_port(title, port["id"], wanted)
        return {**port, "tags": wanted}


def _copy_of(port: Body) -> dict[str, Any]:
    fields = {field: port[field] for field in COPIED if port.get(field) not in (None, "")}
    fields["fixed_ips"] = [
        {"subnet_id": fixed["subnet_id"]} if _is_derived(fixed["ip_address"], port["mac_address"]) else fixed
        for fixed in port["fixed_ips"]
    ]
    return fields


def _is_derived(ip: str, mac: str) -> bool:
    """Neutron refuses to be told a SLAAC address, and derives the same one from the MAC."""
    octets = bytes.fromhex(mac.replace(":", ""))
    return ip_address(ip).packed[8:] == bytes([octets[0] ^ 2]) + octets[1:3] + b"\xff\xfe" + octets[3:]
