"""What needs no host and no cloud: the filters and the site files. Each target has an api.py of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..files.documents import read_documents
from ..findings import Finding, fail_on_error, silence
from ..locations import Origin
from ..options import Ignoring
from ..values import shown
from .check import check_document, listed_twice
from .cloud.model import WantedServer
from .cloud.parse import parse_servers
from .hypervisor.parse.definition import Definition
from .hypervisor.parse.entries import read_entries
from .hypervisor.parse.site_file import SITE_FILE
from .hypervisor.plan.matching import stated_match, tagged, unmatched
from .hypervisor.stored import document_of, stored_entries

__all__ = ["SITE_FILE"]

_XML = "The domain XML"


@dataclass(frozen=True)
class DomainXmlOptions:
    xml: Any = None
    tags: Any = None


@dataclass(frozen=True)
class DocumentOptions(Ignoring):
    document: Any = None


def compute_document(options: DomainXmlOptions) -> dict[str, Any]:
    xml, tags = options.xml, options.tags
    if not isinstance(xml, str):
        raise InputError(f"{_XML} is {shown(xml)}. Give it as text, as virsh dumpxml prints it.")
    definition = Definition(_XML, xml.lstrip("\ufeff \t\r\n"))
    if tags is None:
        devices, findings = document_of(definition, stored_entries(_XML, definition))
    else:
        entries, findings = read_entries(tags)
        matches = [(entry, stated_match(definition, entry)) for entry in entries]
        devices, found = tagged(definition, matches)
        findings += [unmatched(definition, entry) for entry, hardware in matches if not hardware] + found
    fail_on_error([finding.about(definition.root.findtext("name") or "domain") for finding in findings])
    return {"devices": [device.as_dict() for device in devices]}


def document_findings(options: DocumentOptions) -> list[Finding]:
    ignored, data, source = options.ignored, options.document, "meta_data.json"
    if isinstance(data, str):
        data = read_documents(source, data.encode(errors="replace"))[0].data
    return silence(check_document({"devices": data} if isinstance(data, list) else data, source), ignored)


def read_server_file(roots: Sequence[Origin]) -> tuple[list[WantedServer], list[Finding], list[Origin]]:
    """Without a cloud, only its name can tell that a server is listed twice."""
    servers, findings, origins = parse_servers(roots)
    return servers, [*findings, *listed_twice([server.name for server in servers], "server")], [*roots, *origins]
