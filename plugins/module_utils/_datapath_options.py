"""Argument specs that the plugins of the metadata datapath share."""

from __future__ import annotations

from ._options import STRINGS, Spec
from ._proxy_options import PROXY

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
SPEC: Spec = {
    **PROVIDER,
    **PROXY,
    **LEASE,
    **STATE_DIR,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "ports": {"type": "raw"},
    "libvirt_uri": {"type": "str", "default": "qemu:///system"},
    "next_hops": {"type": "list", "elements": "dict", "default": []},
    "reuse_after": {"type": "int", "default": 1200},
    "integration_bridge": {"type": "str", "default": "br-int"},
    "metadata_bridge": {"type": "str", "default": "br-meta"},
    "ovs_run_dir": {"type": "path", "default": "/run/openvswitch"},
    "ovsdb": {"type": "str"},
    "ovs_ofctl_command": {**STRINGS, "default": ["ovs-ofctl"]},
    "ovs_appctl_command": {**STRINGS, "default": ["ovs-appctl"]},
    "ip_command": {**STRINGS, "default": ["ip"]},
    "haproxy_command": {**STRINGS, "default": ["haproxy"]},
}
