"""Whose port is it? Nova writes that into the metadata of each libvirt domain, so the host needs no credential."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..codes import Code
from ..deployments import Deployment
from ..errors import InputError
from ..files.xml_text import read_xml
from ..findings import Finding
from ..services.libvirt import Libvirt
from ..services.libvirt_events import Follower, Reading, read_running
from ..values import shown
from .model import Claims, Port, as_fixed_ip, as_id

_NAMESPACES = {
    "nova": "http://openstack.org/xmlns/libvirt/nova/1.1",
    "portless": "http://openstack.org/xmlns/libvirt/nova/1.0",
}
_REWRITE = "A hard reboot makes Nova write it again."


class _Claims(NamedTuple):
    """Those of one domain. What it does not say of a port is empty."""

    instance: str
    project: str = ""
    ports: tuple[Port, ...] = ()
    findings: tuple[Finding, ...] = ()


def read_claims(uri: str, deployment: Deployment | None = None) -> Claims:
    with Libvirt(uri, deployment=deployment) as libvirt:
        return _joined(list(map(_claims_in, read_running(libvirt))))


class DomainWatch:
    """The same claims, kept current by libvirt's events. While libvirt is down they are the last known ones."""

    def __init__(self, uri: str, wake: Callable[[], None]) -> None:
        self._by_uuid: dict[str, _Claims] = {}
        self._claims = _joined([])
        self._follower = Follower(uri, self._take, wake)

    @property
    def connected(self) -> bool:
        return self._follower.connected

    def claims(self) -> Claims:
        """It never waits for libvirt."""
        return self._claims

    def close(self) -> None:
        self._follower.close()

    def _take(self, readings: Iterable[Reading], is_everything: bool) -> None:
        known = {} if is_everything else self._by_uuid
        merged = {**known, **{reading.uuid: _claims_in(reading) for reading in readings}}
        self._by_uuid = {uuid: claims for uuid, claims in merged.items() if claims != _Claims(uuid)}
        self._claims = _joined(self._by_uuid.values())


def _claims_in(reading: Reading) -> _Claims:
    def unread(cause: str) -> _Claims:
        return _Claims(reading.uuid, findings=(_unsure(reading.name, f"its ports are not diverted. {cause}"),))

    if reading.xml is None:
        return unread(reading.failure) if reading.failure else _Claims(reading.uuid)
    try:
        root = read_xml("Its XML", reading.xml)
    except InputError as error:
        return unread(str(error))
    instance = root.find("metadata/nova:instance", _NAMESPACES)
    if instance is None:
        is_old = root.find("metadata/portless:instance", _NAMESPACES) is not None
        return unread(f"Its metadata is from before Nova listed ports. {_REWRITE}") if is_old else _Claims(reading.uuid)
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
    return _Claims(reading.uuid, project_id, tuple(dict.fromkeys(ports)), tuple(findings))


def _fixed_ip(port: Element) -> str:
    fixed = (as_fixed_ip(ip.get("address", "")) for ip in port.iterfind("nova:ip[@type='fixed']", _NAMESPACES))
    return min(filter(None, fixed), key=lambda address: ":" in address, default="")


def _joined(domains: Collection[_Claims]) -> Claims:
    """Two domains may claim one port. Only the switch can tell which of them has it."""
    return Claims(
        sorted((port for domain in domains for port in domain.ports), key=lambda port: (port.id, port.instance_id)),
        sorted((finding for domain in domains for finding in domain.findings), key=lambda finding: finding.message),
        from_domains=True,
        projects={domain.instance: domain.project for domain in domains if domain.project},
    )


def _unsure(subject: str, text: str) -> Finding:
    return Finding(Code.UNSURE_IDENTITY, None, text, subject=subject)
