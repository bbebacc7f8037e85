from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  provider_cidr:
    description: The range of meta IPs. Its first address is the gateway, where haproxy listens.
    type: str
    default: 100.100.0.0/16
  provider_vlan_id:
    description: The VLAN that replies carry inside the metadata bridge.
    type: int
    default: 998
  provider_base_mac:
    description: Its first three bytes begin every meta MAC.
    type: str
    default: "fa:16:ee:00:00:00"
  tap:
    description: The host's device on the metadata bridge.
    type: str
    default: tap-meta
  service_ip:
    description: The IPv4 address that guests ask.
    type: str
    default: 169.254.169.254
  service_ip6:
    description: The link-local IPv6 address that guests ask.
    type: str
    default: "fe80::a9fe:a9fe"
  ipv6:
    description: Serve over IPv6 too.
    type: bool
    default: true
"""
