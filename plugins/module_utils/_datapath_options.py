"""Argument specs that the plugins of the metadata datapath share."""

from __future__ import annotations

from ._options import Spec

PROVIDER: Spec = {
    "provider_cidr": {"type": "str", "default": "100.100.0.0/16"},
    "provider_vlan_id": {"type": "int", "default": 998},
    "provider_base_mac": {"type": "str", "default": "fa:16:ee:00:00:00"},
    "tap": {"type": "str", "default": "tap-meta"},
    "service_ip": {"type": "str", "default": "169.254.169.254"},
    "service_ip6": {"type": "str", "default": "fe80::a9fe:a9fe"},
    "ipv6": {"type": "bool", "default": True},
}
LEASE: Spec = {"lease": {"type": "int", "default": 0}}
STATE_DIR: Spec = {"state_dir": {"type": "path", "default": "/var/lib/rackwright/metadata"}}
