"""What is unsafe or amiss in a datapath's settings, its ports and its state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from ..codes import Code
from ..findings import Finding, listed
from ..plan import PartChange
from .model import Port, ProxySettings, Settings

REPAIR = "Start the reconciler, or run metadata_datapath."

_SHARED: dict[str, Callable[[Port], Hashable]] = {
    "ofport": lambda port: port.ofport,
    "VLAN and MAC": lambda port: port.vlan and port.mac and (port.vlan, port.mac),
    "meta_ip": lambda port: port.meta_ip,
    "meta_mac": lambda port: port.meta_mac,
    "id": lambda port: port.id,
}


def weak_settings(proxy: ProxySettings) -> list[Finding]:
    return [Finding(Code.WEAK_SETTING, option, text, subject="haproxy") for option, text in _weaknesses(proxy)]


def drift_findings(drift: Sequence[PartChange]) -> Iterator[Finding]:
    if drift:
        text = f"these parts are not as they should be: {listed(sorted(one.name for one in drift))}. {REPAIR}"
        yield Finding(Code.DATAPATH_DRIFT, None, text, subject="datapath")


def health_findings(settings: Settings, drift: Sequence[PartChange], reconciler: bool) -> Iterator[Finding]:
    yield from drift_findings(drift)
    if settings.lease and not reconciler:
        text = f"no reconciler runs, so the service ends within {settings.lease} s. Start it, or set lease: 0."
        yield Finding(Code.NO_RECONCILER, "lease", text, subject="datapath")


def told_apart(ports: Iterable[Port]) -> tuple[list[Port], list[Finding]]:
    """Two ports that could be taken for each other are both dropped, or one might get the identity of the other."""
    ports = list(dict.fromkeys(ports))
    findings = {}
    for what, key in _SHARED.items():
        groups = defaultdict(list)
        for port in ports:
            groups[key(port)].append(port.id)
        for ids in (ids for shared, ids in groups.items() if shared and len(ids) > 1):
            text = f"{listed(ids)} have the same {what}, so none of them is served. Give each its own."
            findings.update({name: Finding(Code.AMBIGUOUS_PORT, None, text, subject=name) for name in ids})
    return [port for port in ports if port.id not in findings], list(findings.values())


def _weaknesses(proxy: ProxySettings) -> Iterator[tuple[str, str]]:
    if proxy.tls and not proxy.tls.verify:
        risk = "whoever poses as Nova gets signatures that never expire"
        yield "nova_metadata_insecure", f"nova_metadata_insecure is on, so {risk}. Set auth_ca_cert instead."
    for option in proxy.unused_tls_options:
        yield option, f"{option} is not used, and requests go in the clear. Set nova_metadata_protocol to https."
    for option, name in (("haproxy_user", proxy.user), ("haproxy_group", proxy.group)):
        if name == "root":
            yield option, f"{option} is root, so guests talk to a privileged process. Give haproxy its own."
    if not 0 < proxy.guest_maxconn < proxy.maxconn:
        yield "guest_maxconn", "one guest can take every connection. Set guest_maxconn well below maxconn."
    if not proxy.guest_request_limit:
        yield "guest_request_limit", "one guest can flood Nova with requests. Set guest_request_limit."
