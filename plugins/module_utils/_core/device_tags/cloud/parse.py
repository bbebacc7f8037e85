"""Read an operator's list of servers. What can be judged without the cloud is judged here."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, Vocabulary, duplicates_in
from ...findings import Finding
from ...headings import Listing
from ...locations import Layout, Origin
from ...spelling import did_you_mean
from ...values import as_text, shown
from ..tags import tag_faults
from .model import PORT, VOLUME, Boot, WantedDevice, WantedServer

MOST_SERVERS = 10_000
MOST_DEVICES = 256
_LONGEST_USER_DATA = 65535 // 4 * 3  # Nova's limit is on the base64 form

_SERVER = Vocabulary({"name": ("server", "id"), "volumes": (), "ports": ("nics",), "boot": ()})
_LISTING = Listing("servers", "servers", _SERVER)
_DEVICE = {
    VOLUME: Vocabulary(
        {"volume": ("name", "id"), **dict.fromkeys(("tag", "state", "delete_on_termination", "root"), ())}
    ),
    PORT: Vocabulary({"port": ("name", "id"), **dict.fromkeys(("network", "tag", "state"), ())}),
}
_BOOT_TEXTS = ("key_name", "availability_zone")
_BOOT = Vocabulary(dict.fromkeys(("flavor", "image", *_BOOT_TEXTS, "config_drive", "user_data", "metadata"), ()))


def parse_servers(roots: Iterable[Origin]) -> tuple[list[WantedServer], list[Finding], list[Origin]]:
    entries, findings = [], list[Finding]()
    for root in roots:
        listed = _LISTING.entries(root, findings)
        entries += [(f"{root.source}, entry {number}", entry) for number, entry in enumerate(listed, 1)]
    if len(entries) > MOST_SERVERS:
        raise InputError(f"The list has more than the limit of {MOST_SERVERS:,} servers. Split it over several tasks.")
    servers, origins = [], []
    for label, entry in entries:
        if not isinstance(entry.data, dict):
            raise InputError(f"{label} is not a mapping. Give one with name, and volumes or ports.")
        server, problems = _server(entry.data)
        servers.append(server)
        origins.append(entry.named(server.name or label, Layout(_SERVER)))
        findings += [problem.about(server.name or label) for problem in problems]
    return servers, findings, origins


def _server(entry: Mapping[str, Any]) -> tuple[WantedServer, list[Finding]]:
    fields = _fields(entry, _SERVER)
    name = _name(fields, "name")
    if not name and not fields.findings:
        fields.refuse("name", "name is missing. Give the server's name or ID.")
    devices = (*_devices(fields, VOLUME), *_devices(fields, PORT))
    tags = Counter((device.kind, device.tag) for device in devices if device.present and device.tag)
    for (kind, tag), count in tags.items():
        if count > 1:
            text = (
                f"{count} {kind}s have the tag {shown(tag)}, so a guest could not tell them apart. Give each its own."
            )
            fields.findings.append(Finding(Code.REPEATED_TAG, f"{kind}s", text))
    return WantedServer(name, devices, _boot(fields, devices)), fields.findings


def _devices(server: Fields, kind: str) -> Iterator[WantedDevice]:
    field = f"{kind}s"
    entries = server.stated.get(field, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        server.refuse(field, f"{field} is not a list of mappings. Write each entry as {{{kind}: NAME, tag: TAG}}.")
    elif len(entries) > MOST_DEVICES:
        server.refuse(field, f"{field} has more than the limit of {MOST_DEVICES} entries. Attach fewer.")
    else:
        for index, entry in enumerate(entries):
            device, problems = _device(_fields(entry, _DEVICE[kind]), kind)
            label = device.title if device.name else f"{field}, entry {index + 1}"
            server.findings += [one._replace(text=f"{label}: {one.text}").within(field, index) for one in problems]
            yield device


def _device(fields: Fields, kind: str) -> tuple[WantedDevice, list[Finding]]:
    name, network = _name(fields, kind), _name(fields, "network")
    if name and network:
        fields.refuse("network", "port and network are both given. Keep one.")
    elif not (name or network or fields.findings):
        either = ", or a network's as network" if kind == PORT else ""
        fields.refuse(kind, f"{kind} is missing. Give its name or ID{either}.")
    tag = fields.text("tag")
    if isinstance(fields.stated.get("tag"), (bool, float)):  # YAML has already lost how it was written
        fields.refuse("tag", f"the tag is {shown(tag)}, not text. Put it in quotes.")
    fields.findings += [] if tag is None else tag_faults(tag)
    device = WantedDevice(
        kind=kind,
        name=name or network,
        by_network=not name,
        present=fields.choice("state", ("present", "absent")) != "absent",
        tag=tag,
        delete_on_termination=fields.boolean("delete_on_termination"),
        root=bool(fields.boolean("root")),
    )
    return device, fields.findings


def _boot(server: Fields, devices: Iterable[WantedDevice]) -> Boot | None:
    if "boot" not in server.stated:
        return None
    if not isinstance(server.stated["boot"], dict):
        server.refuse("boot", f"boot is {shown(server.stated['boot'])}. Give a mapping with flavor and image.")
        return None
    fields = _fields(server.stated["boot"], _BOOT)
    flavor, image = _name(fields, "flavor"), _name(fields, "image")
    if not flavor and not fields.findings:
        fields.refuse("flavor", "flavor is missing. Give its name or ID.")
    sources = bool(image) + sum(device.root and device.present for device in devices)
    if sources != 1 and not fields.findings:
        fields.refuse("image", f"there are {sources} disks to boot from. Give image, or root: true on one volume.")
    request = {
        **{field: _name(fields, field) for field in _BOOT_TEXTS},
        "config_drive": fields.boolean("config_drive"),
        "user_data": _user_data(fields),
        "metadata": _metadata(fields),
    }
    server.findings += [one._replace(text=f"boot: {one.text}").within("boot") for one in fields.findings]
    return Boot(flavor, image or None, {field: value for field, value in request.items() if value})


def _user_data(fields: Fields) -> str:
    data = (fields.text("user_data") or "").encode(errors="surrogatepass")
    if len(data) > _LONGEST_USER_DATA:
        fields.refuse("user_data", f"user_data is larger than Nova's limit of {_LONGEST_USER_DATA} bytes. Shorten it.")
    return base64.b64encode(data).decode()


def _metadata(fields: Fields) -> dict[str, str | None]:
    given = fields.stated.get("metadata", {})
    if not isinstance(given, dict) or None in map(as_text, given.values()):
        fields.refuse("metadata", "metadata is not a mapping of texts. Give each key one value.")
        return {}
    fields.findings += duplicates_in(given)
    return {str(key): as_text(value) for key, value in given.items()}


def _fields(entry: Mapping[Any, Any], vocabulary: Vocabulary) -> Fields:
    """Stricter than elsewhere: passing over a mistyped or empty tag would attach a device without it."""
    named = entry if all(isinstance(word, str) for word in entry) else {str(word): one for word, one in entry.items()}
    fields = Fields(named, vocabulary)
    for word in fields.others:
        meant = vocabulary.unknown(word).suggestion
        fields.refuse(word, f"{shown(word)} is not a field. {did_you_mean(meant, 'Remove it.')}", meant)
    for word in (word for word, value in named.items() if value is None and vocabulary.field(word) in ("tag", "state")):
        fields.refuse(word, f"{word} is empty. Fill it, or leave it out.")
    return fields


def _name(fields: Fields, field: str) -> str:
    return (fields.text(field) or "").strip()
