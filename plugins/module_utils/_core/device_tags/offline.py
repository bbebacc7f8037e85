"""What the two filters do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..fields import duplicates_in
from ..files.documents import read_documents
from ..findings import Finding, codes_named, fail_on_error, silence
from ..spelling import closest
from ..values import shown
from .document import FIELDS, read_devices
from .hypervisor.definition import Definition
from .hypervisor.entries import read_entries
from .hypervisor.matching import stated_match, tagged, unmatched
from .hypervisor.stored import document_of, stored_entries
from .schema import ADDRESSES, DISK, NIC
from .sureness import unmatchable

_XML = "The domain XML"
_TYPES = (NIC, DISK, "share")


def compute(xml: Any, tags: Any) -> dict[str, Any]:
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


def findings_of(options: Mapping[str, Any]) -> list[Finding]:
    ignored, data, source = codes_named(options["ignore"]), options.get("document"), "meta_data.json"
    if isinstance(data, str):
        data = read_documents(source, data.encode(errors="replace"))[0].data
    return silence(check_document({"devices": data} if isinstance(data, list) else data, source), ignored)


def check_document(data: Any, source: str) -> list[Finding]:
    """What breaks the schema, and what it has to allow although it is probably a slip."""
    try:
        devices, findings = read_devices(data, source)
    except InputError as error:
        return [Finding(Code.INVALID_DEVICE, "devices", str(error).removeprefix(f"{source}: "), subject=source)]
    findings += [one.about(source) for one in (*duplicates_in(data), *unmatchable(devices), *_without_devices(data))]
    for number, entry in enumerate(data.get("devices", ())):
        if isinstance(entry, dict):
            findings += [one.about(f"{source}, devices[{number}]") for one in (*duplicates_in(entry), *_slips(entry))]
    return findings


def _without_devices(data: Mapping[str, Any]) -> Iterator[Finding]:
    typed = None if "devices" in data else closest("devices", data)
    if typed:
        yield Finding(Code.UNKNOWN_FIELD, typed, f"{shown(typed)} is not read. Did you mean devices?", "devices")


def _slips(entry: Mapping[str, Any]) -> Iterator[Finding]:
    for field, known in (("type", _TYPES), ("bus", tuple(ADDRESSES))):
        value = entry.get(field)
        if value and isinstance(value, str) and value not in known:
            text = f"the {field} {shown(value)} is not known, so a guest may skip it. Known: {', '.join(known)}."
            yield Finding(Code.UNKNOWN_FIELD, field, text, closest(value, known))
    if entry.get("type") in (NIC, DISK):
        for word in entry:
            meant = None if word in FIELDS else closest(word, [field for field in FIELDS if field not in entry])
            if meant:
                yield Finding(Code.UNKNOWN_FIELD, word, f"{shown(word)} is not read. Did you mean {meant}?", meant)
