"""The flows of both bridges, as lines for ovs-ofctl. Nothing in them is unchecked text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

from ..model import REMEMBERED_PORTS, SERVICE_PORT, Port, Provider, Wiring

# The upper half of a cookie marks a flow as ours. The lower half is its port's meta IP, or 0 if all ports share it.
SHARED_COOKIE = 0x726B7731 << 32
LEARNT_COOKIE = 0x726B7732 << 32
PRIORITY, FALLBACK_PRIORITY = 200, 190
FROM_GUEST, TO_TAP, NEIGHBOURS, TO_GUEST, LINK_LOCALS = 80, 87, 90, 91, 92

_VLAN_PRESENT = 0x1000
# A copy for Neutron's own pipeline starts in table 0 again. This register, which Neutron does not use, lets it by ours.
_NO_COPY, _TO_NEUTRON = "reg15=0", "set_field:1->reg15,resubmit(,0)"


class Flows(NamedTuple):
    integration: tuple[str, ...]
    metadata: tuple[str, ...]


@lru_cache(REMEMBERED_PORTS)
def cookie_of(meta_ip: str) -> int:
    return SHARED_COOKIE | int(IPv4Address(meta_ip))


def meta_ip_of(cookie: int) -> str:
    return str(IPv4Address(cookie & 0xFFFFFFFF))


def is_ours(cookie: int) -> bool:
    return cookie >> 32 == SHARED_COOKIE >> 32


def shared_flows(provider: Provider, wiring: Wiring, ports: Iterable[Port], lease: int) -> Flows:
    mark = f"cookie={SHARED_COOKIE:#x}"
    answered = sorted({ip for port in ports for ip in _answered(port, provider)})
    return Flows(
        (
            f"{mark},{_flow(0, f'in_port={wiring.integration_patch}', 'drop', FALLBACK_PRIORITY)}",
            *(f"{_leased(mark, lease)},{_holder_wins(ip)}" for ip in answered),
        ),
        tuple(f"{mark},{line}" for line in _shared_on_metadata(provider, wiring)),
    )


@lru_cache(REMEMBERED_PORTS)
def port_flows(port: Port, provider: Provider, wiring: Wiring, lease: int = 0) -> Flows:
    """Only the integration bridge's are on the lease: without them, the others get no packet and send none."""
    mark = f"cookie={cookie_of(port.meta_ip):#x}"
    return Flows(
        tuple(f"{_leased(mark, lease)},{line}" for line in _port_on_integration(port, provider, wiring)),
        tuple(f"{mark},{line}" for line in _port_on_metadata(port, provider, wiring)),
    )


def _shared_on_metadata(provider: Provider, wiring: Wiring) -> Iterator[str]:
    patch, tap = f"in_port={wiring.metadata_patch}", f"in_port={wiring.tap}"
    reply = f"push_vlan:0x8100,{_set_vlan(provider.vlan)},goto_table:{TO_GUEST}"
    deliver = f"set_field:{provider.gateway_mac}->eth_dst,output:{wiring.tap}"
    yield _flow(0, f"{_request(provider)},{patch}", f"goto_table:{FROM_GUEST}")
    yield _flow(0, f"tcp,{tap},nw_src={provider.gateway},tp_src={SERVICE_PORT}", reply)
    yield _flow(0, f"arp,{tap},arp_op=1", f"goto_table:{NEIGHBOURS}")
    yield _flow(TO_TAP, _request(provider), f"set_field:{provider.gateway}->ip_dst,{deliver}")
    if provider.service_ip6:
        yield _flow(0, f"{_request6(provider)},{patch}", f"goto_table:{FROM_GUEST}")
        yield _flow(0, f"tcp6,{tap},ipv6_src={provider.gateway6},tp_src={SERVICE_PORT}", reply)
        yield _flow(TO_TAP, _request6(provider), f"set_field:{provider.gateway6}->ipv6_dst,{deliver}")
        # The host's kernel answers the solicitation. Only the userspace datapath could build the answer in a flow.
        yield _flow(0, f"{_discovery(provider, 135)},{patch}", f"goto_table:{FROM_GUEST}")
        yield _flow(0, f"{_discovery(provider, 136)},{tap}", reply)
        yield _flow(TO_TAP, _discovery(provider, 135), f"move:eth_src->nd_sll,{deliver}")


def _port_on_integration(port: Port, provider: Provider, wiring: Wiring) -> Iterator[str]:
    # These come before the security groups and the anti-spoofing rules, so they take as little as can be.
    guest = f"in_port={port.ofport},vlan_tci=0x0000/0x1fff,dl_src={port.mac}"
    divert = f"push_vlan:0x8100,{_set_vlan(port.vlan)},output:{wiring.integration_patch}"
    back = f"in_port={wiring.integration_patch},dl_vlan={port.vlan},dl_dst={port.mac}"
    deliver = f"pop_vlan,output:{port.ofport}"
    if port.has_ipv4:
        yield _flow(0, f"{_request(provider)},{guest},nw_src={port.ip}", divert)
        yield _flow(0, f"ip,{back},nw_src={provider.service_ip}", deliver)
    for ip, mac in _answered(port, provider).items():
        ask_holder = f"clone(set_field:ff:ff:ff:ff:ff:ff->eth_dst,{_TO_NEUTRON})"
        yield _flow(0, f"arp,{_NO_COPY},{guest},arp_op=1,arp_tpa={ip}", f"{ask_holder},{_arp_reply(ip, mac)}")
    if provider.service_ip6:
        # From any source: nothing is routed to a link-local address, so it cannot be another guest's request.
        yield _flow(0, f"{_request6(provider)},{guest}", divert)
        yield _flow(0, f"tcp6,{back},ipv6_src={provider.service_ip6}", deliver)
        ask_holder, ask_again = _solicitations(port, provider.service_ip6)
        yield _flow(0, f"{_discovery(provider, 135)},{_NO_COPY},{guest}", f"{ask_holder},{divert}")
        yield _flow(0, f"{_discovery(provider, 136)},{back}", f"{deliver},{ask_again}")


def _answered(port: Port, provider: Provider) -> dict[str, str]:
    """The addresses for which a flow answers the port's ARP, each with its MAC."""
    hops = {hop.ip: hop.mac or provider.service_mac for hop in port.next_hops if hop.ip != port.ip}
    return {provider.service_ip: provider.service_mac, **hops} if port.has_ipv4 else {}


def _holder_wins(ip: str) -> str:
    """What is not diverted reaches the old path only if the guest ends up with the MAC of the address's real holder.

    Linux keeps the first of two answers, which is ours, unless the second is gratuitous. So it gets that form too.
    """
    gratuitous = f"set_field:{ip}->arp_tpa,move:arp_sha->arp_tha"
    return _flow(0, f"arp,{_NO_COPY},arp_op=2,arp_spa={ip}", f"clone({_TO_NEUTRON}),{gratuitous},{_TO_NEUTRON}")


def _solicitations(port: Port, target: str) -> tuple[str, str]:
    """In IPv6 the last answer wins, so the real holder is asked twice.

    The guest's own question tells it the guest's MAC. The second is made of our answer, once that is delivered.
    """
    tail = IPv6Address(target).packed[-3:]
    group = IPv6Address(IPv6Address("ff02::1:ff00:0").packed[:-3] + tail)
    to_all = f"set_field:33:33:ff:{tail.hex(':')}->eth_dst,{_TO_NEUTRON}"
    sender = f"set_field:{port.ofport}->in_port,set_field:{port.mac}->eth_src,move:ipv6_dst->ipv6_src"
    return f"clone({to_all})", f"{sender},set_field:{group}->ipv6_dst,set_field:135->icmpv6_type,{to_all}"


def _port_on_metadata(port: Port, provider: Provider, wiring: Wiring) -> Iterator[str]:
    guest = f"dl_vlan={port.vlan},dl_src={port.mac}"
    inward = f"pop_vlan,set_field:{port.meta_mac}->eth_src"
    outward = f"{_set_vlan(port.vlan)},set_field:{port.mac}->eth_dst,output:{wiring.metadata_patch}"
    if port.has_ipv4:
        translate = f"{inward},set_field:{port.meta_ip}->ip_src,goto_table:{TO_TAP}"
        restore = f"set_field:{port.ip}->ip_dst,set_field:{provider.service_ip}->ip_src,{outward}"
        yield _flow(FROM_GUEST, f"ip,{guest},nw_src={port.ip}", translate)
        yield _flow(NEIGHBOURS, f"arp,arp_tpa={port.meta_ip}", _arp_reply(port.meta_ip, port.meta_mac))
        yield _flow(TO_GUEST, f"ip,dl_vlan={provider.vlan},nw_dst={port.meta_ip}", restore)
    if provider.service_ip6:
        # Only the guest knows its link-local address. One learnt flow a port holds it, and goes when this flow does.
        meta_ip6 = provider.meta_ip6(port.meta_ip)
        learn = (
            f"learn(table={LINK_LOCALS},cookie={LEARNT_COOKIE | int(IPv4Address(port.meta_ip)):#x},delete_learned,"
            f"eth_type=0x86dd,ipv6_dst={meta_ip6},load:NXM_NX_IPV6_SRC[]->NXM_NX_XXREG0[])"
        )
        translate = f"{learn},{inward},set_field:{meta_ip6}->ipv6_src,goto_table:{TO_TAP}"
        recall = f"resubmit(,{LINK_LOCALS}),move:NXM_NX_XXREG0[]->NXM_NX_IPV6_DST[]"
        restore = f"{recall},set_field:{provider.service_ip6}->ipv6_src,{outward}"
        yield _flow(FROM_GUEST, f"ipv6,{guest}", translate)
        yield _flow(TO_GUEST, f"ipv6,dl_vlan={provider.vlan},ipv6_dst={meta_ip6}", restore)


def _flow(table: int, match: str, actions: str, priority: int = PRIORITY) -> str:
    return f"table={table},priority={priority},{match},actions={actions}"


def _leased(mark: str, lease: int) -> str:
    return f"{mark},hard_timeout={lease}" if lease else mark


def _request(provider: Provider) -> str:
    return f"tcp,nw_dst={provider.service_ip},tp_dst={SERVICE_PORT}"


def _request6(provider: Provider) -> str:
    return f"tcp6,ipv6_dst={provider.service_ip6},tp_dst={SERVICE_PORT}"


def _discovery(provider: Provider, icmp_type: int) -> str:
    return f"icmp6,icmp_type={icmp_type},icmp_code=0,nd_target={provider.service_ip6}"


def _set_vlan(vlan: int) -> str:
    return f"set_field:{_VLAN_PRESENT | vlan}->vlan_vid"


def _arp_reply(ip: str, mac: str) -> str:
    turn = "move:eth_src->eth_dst,move:arp_sha->arp_tha,move:arp_spa->arp_tpa"
    return (
        f"{turn},set_field:2->arp_op,set_field:{mac}->eth_src,set_field:{mac}->arp_sha,set_field:{ip}->arp_spa,in_port"
    )
