"""Whose port is it? Nova writes that into the metadata of each libvirt domain, so the host needs no credential."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..codes import Code
from ..deployments import Deployment
from ..errors import InputError
from ..files.xml_text import read_xml
from ..findings import Finding, listed
from ..services.libvirt import Libvirt
from ..services.libvirt_events import Follower, Reading, read_running
from ..values import shown
from .model import Port, as_fixed_ip, as_id

_NAMESPACES = {
    "nova": "http://openstack.org/xmlns/libvirt/nova/1.1",
    "portless": "http://openstack.org/xmlns/libvirt/nova/1.0",
}
_REWRITE = "A hard reboot makes Nova write it again."


class _Claims(NamedTuple):
    """Those of one domain. What it does not say of a port is empty."""

    domain: str
    ports: tuple[Port, ...] = ()
    findings: tuple[Finding, ...] = ()


def read_claims(uri: str, deployment: Deployment | None = None) -> tuple[list[Port], list[Finding]]:
    with Libvirt(uri, deployment=deployment) as libvirt:
        return _unambiguous(map(_claims_in, read_running(libvirt)))


class DomainWatch:
    """The same claims, kept current by libvirt's events. While libvirt is down they are the last known ones."""

    def __init__(self, uri: str, wake: Callable[[], None]) -> None:
        self._by_uuid: dict[str, _Claims] = {}
        self._claims: tuple[list[Port], list[Finding]] = ([], [])
        self._follower = Follower(uri, self._take, wake)

    @property
    def connected(self) -> bool:
        return self._follower.connected

    def claims(self) -> tuple[list[Port], list[Finding]]:
        """It never waits for libvirt."""
        return self._claims

    def close(self) -> None:
        self._follower.close()

    def _take(self, readings: Iterable[Reading], is_everything: bool) -> None:
        known = {} if is_everything else self._by_uuid
        merged = {**known, **{reading.uuid: _claims_in(reading) for reading in readings}}
        self._by_uuid = {uuid: claims for uuid, claims in merged.items() if claims.ports or claims.findings}
        self._claims = _unambiguous(self._by_uuid.values())


def _claims_in(reading: Reading) -> _Claims:
    def unread(cause: str) -> _Claims:
        return _Claims(reading.name, findings=(_unsure(reading.name, f"its ports are not diverted. {cause}"),))

    if reading.xml is None:
        return unread(reading.failure) if reading.failure else _Claims(reading.name)
    try:
        root = read_xml("Its XML", reading.xml)
    except InputError as error:
        return unread(str(error))
    instance = root.find("metadata/nova:instance", _NAMESPACES)
    if instance is None:
        is_old = root.find("metadata/portless:instance", _NAMESPACES) is not None
        return unread(f"Its metadata is from before Nova listed ports. {_REWRITE}") if is_old else _Claims(reading.name)
    project = instance.find("nova:owner/nova:project", _NAMESPACES)
    project_id = "" if project is None else as_id(project.get("uuid", "")) or ""
    ports, findings = [], []
    for element in instance.iterfind("nova:ports/nova:port", _NAMESPACES):
        port_id = as_id(element.get("uuid", ""))
        if port_id:
            ports.append(Port(port_id, reading.uuid, project_id, mac="", ip=_fixed_ip(element)))
        else:
            text = f"its metadata has a port with the ID {shown(element.get('uuid'))}, which is not diverted."
            findings.append(_unsure(reading.name, f"{text} {_REWRITE}"))
    return _Claims(reading.name, tuple(dict.fromkeys(ports)), tuple(findings))


def _fixed_ip(port: Element) -> str:
    fixed = (as_fixed_ip(ip.get("address", "")) for ip in port.iterfind("nova:ip[@type='fixed']", _NAMESPACES))
    return min(filter(None, fixed), key=lambda address: ":" in address, default="")


def _unambiguous(domains: Iterable[_Claims]) -> tuple[list[Port], list[Finding]]:
    findings: list[Finding] = []
    ports, claimants = [], defaultdict(list)
    for claims in domains:
        findings += claims.findings
        for port in claims.ports:
            claimants[port.id].append((claims.domain, port))
    for port_id, ((domain, port), *rivals) in sorted(claimants.items(), key=lambda item: item[0]):
        if rivals:
            names = listed(sorted([domain, *(name for name, _ in rivals)]))
            findings.append(_unsure(port_id, f"{names} each claim it, so it is not diverted. Find out which is stale."))
        elif not port.project_id or not port.ip:
            lack = "fixed IP for it" if port.project_id else "project"
            findings.append(
                _unsure(port_id, f"the metadata of {domain} has no {lack}, so it is not diverted. {_REWRITE}")
            )
        else:
            ports.append(port)
    return ports, sorted(findings, key=lambda finding: finding.message)


def _unsure(subject: str, text: str) -> Finding:
    return Finding(Code.UNSURE_IDENTITY, None, text, subject=subject)
