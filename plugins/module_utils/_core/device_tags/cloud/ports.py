"""Does a port outlast a detach? Nova deletes the ports that it has made itself, and no API says which those are."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from .model import Body, Server

KEPT = "rackwright:kept"  # it was attached by its ID, so Nova has not made it
MADE_HERE = "Made by rackwright.openstack.server_devices"

_CLOCK_SKEW = timedelta(seconds=10)
COPIED = (
    "name",
    "description",
    "network_id",
    "project_id",
    "mac_address",
    "admin_state_up",
    "security_groups",
    "port_security_enabled",
    "allowed_address_pairs",
    "extra_dhcp_opts",
    "qos_policy_id",
    "binding:vnic_type",
    "dns_domain",
    "numa_affinity_policy",
    "propagate_uplink_status",
    "hardware_offload_type",
    "hints",
    "trusted",
)
# Nova writes these into a binding profile at each attach.
_NOVAS_OWN = frozenset(
    {"pci_vendor_info", "pci_slot", "allocation", "physical_network", "card_serial_number", "vf_num"}
    | {"pf_mac_address", "device_mac_address"}
)


def surely_survives(port: Body, server: Server) -> bool:
    if KEPT in port.get("tags", ()):
        return True
    made, booted = port.get("created_at"), server.body.get("created")
    return bool(made and booted) and _time(str(made)) + _CLOCK_SKEW < _time(str(booted))


def hides_profile(port: Body) -> bool:
    """A token without the admin role sees no binding profile, and only a normal port does without one."""
    return "binding:profile" not in port and port.get("binding:vnic_type", "normal") != "normal"


def is_irreplaceable(port: Body) -> bool:
    return bool(port.get("trunk_details") or set(port.get("binding:profile") or ()) - _NOVAS_OWN)


def snapshot(port: Body) -> dict[str, Any]:
    return {field: port[field] for field in (*COPIED, "id", "fixed_ips", "dns_name", "tags") if field in port}


def is_same(port: Body, other: Body) -> bool:
    """A network has each MAC once, so this also holds for a copy that is not labelled yet."""
    return all(port[field] == other[field] for field in ("network_id", "mac_address", "project_id"))


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text[:19])  # both services give UTC
