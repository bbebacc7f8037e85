"""Tags as they are kept in a domain's <metadata>."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement, tostring

from ...codes import Code
from ...errors import InputError
from ...files.versioned import other_version
from ...findings import Finding, errors_in, listed
from ...values import as_text, shown
from ..model import Device
from .model import Entry
from .parse.definition import Definition
from .parse.entries import read_entries
from .plan.matching import stored_match, tagged

PREFIX = "rackwright"
NAMESPACE = "urn:rackwright:openstack:device-tags"
VERSION = "1"
# libvirt can no longer hand out a domain whose XML has grown past 4 MiB.
MAX_STORED_BYTES = 1024 * 1024


def stored_entries(source: str, definition: Definition) -> list[Entry]:
    element = definition.root.find(f"metadata/{{{NAMESPACE}}}*")
    if element is None:
        return []
    if element.get("version") != VERSION:
        raise InputError(other_version(source, "tags of version", element.get("version"), VERSION))
    advice = f"Remove them with virsh metadata DOMAIN {NAMESPACE} --remove, and tag the domain again."
    try:
        entries, findings = read_entries([_stated(device) for device in element])
    except UnicodeDecodeError:
        raise InputError(f"{source} holds tags that are not UTF-8. {advice}") from None
    if errors_in(findings):
        raise InputError(f"{source} holds damaged tags ({errors_in(findings)[0].text}) {advice}")
    return entries


def as_xml(entries: Sequence[Entry]) -> str | None:
    """Without the namespace, which libvirt adds."""
    root = Element("tags", version=VERSION)
    for entry in entries:
        stated = {**entry.names, **entry.facts}
        device = SubElement(root, "device", {field: _escaped(as_text(value) or "") for field, value in stated.items()})
        for tag in entry.tags:
            SubElement(device, "tag", name=_escaped(tag))
    return tostring(root, encoding="unicode") if entries else None


def document_of(definition: Definition, entries: Sequence[Entry]) -> tuple[list[Device], list[Finding]]:
    """An entry whose device is gone is left out, with a warning."""
    matches = [(entry, stored_match(definition, entry)) for entry in entries]
    devices, findings = tagged(definition, matches)
    return devices, findings + [_stale(entry) for entry, found in matches if not found]


def _stale(entry: Entry) -> Finding:
    text = (
        f"no single device has the {entry.label}, so its tags ({listed([shown(tag) for tag in entry.tags])}) "
        "are left out. Plug it in, or remove them with prune."
    )
    return Finding(Code.STALE_TAG, next(iter(entry.names)), text)


def _stated(device: Element) -> dict[str, Any]:
    tags = [unquote(tag.get("name", ""), errors="surrogatepass") for tag in device]
    return {**{field: unquote(value, errors="surrogatepass") for field, value in device.items()}, "tags": tags}


def _escaped(text: str) -> str:
    """XML cannot hold most control characters, not even as references, and a tag can."""
    return "".join(one if one.isprintable() and one != "%" else quote(one, errors="surrogatepass") for one in text)
