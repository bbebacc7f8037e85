"""The properties of an image, given flat, or as the client or openstack.cloud shows the image."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...errors import InputError
from ...files.client_tables import is_table, read_tables
from ...files.documents import read_documents
from ...key_values import as_mapping
from ...values import Unquoted, shown

_OPTION = "image_properties"
_FIX = "Give a mapping such as {hw_firmware_type: uefi}, or the output of openstack image show -f json."
_HOLDERS = ("properties", "metadata")
# openstacksdk has names of its own for these.
_GLANCE_NAMES = {
    "needs_secure_boot": "os_secure_boot",
    "is_hw_vif_multiqueue_enabled": "hw_vif_multiqueue_enabled",
    "is_hw_boot_menu_enabled": "hw_boot_menu",
    "needs_config_drive": "img_config_drive",
}
_READ_BY_NOVA = ("hw_", "img_", "trait:", "os_secure_boot", "min_ram", "min_disk")
_STARTS_WITH_A_PAIR = re.compile(r"[\w:./-]*\w=")
# Unlike a flavor's, a value may be long and hold quotes, as locations does, or be missing.
_NEXT_PRINTED = re.compile(r"(?<=['=]), ?(?=[\w:./-]{1,255}=(?:'|,|$))")
_PRINTED = re.compile(r"([^=']+)=(?:'(.*)')?", re.DOTALL)
_SPACED = re.compile(r"'[,\s]+(?:hw|img|os|min)_\w+=")  # typed pairs, which the client would have parted otherwise


def parse_image(given: Any) -> dict[str, Any] | None:
    """Flat, as Glance has them."""
    if given is None:
        return None
    image = _the_image(_from_text(given.strip()) if isinstance(given, str) else given)
    properties: dict[str, Any] = {}
    for holder in _HOLDERS:
        properties.update(_held(holder, image.get(holder)))
    properties.update({name: value for name, value in image.items() if name not in _HOLDERS and value is not None})
    for name, value in properties.items():
        if isinstance(value, (dict, list)) and name.startswith(_READ_BY_NOVA):
            raise InputError(f"{_OPTION}: {name} is {shown(value)}. Give one value.", key=_OPTION)
        if isinstance(value, dict) and any(inner.startswith(_READ_BY_NOVA) for inner in value):
            raise InputError(f"{_OPTION}: {shown(name)} holds properties, which would not be read. {_FIX}", key=_OPTION)
    return {
        _GLANCE_NAMES.get(name, name): value.text if isinstance(value, Unquoted) else value
        for name, value in properties.items()
    }


def _from_text(text: str) -> Any:
    text = text.removeprefix("\ufeff")
    if not text:
        raise InputError(f"{_OPTION} is blank, as the output of a command that failed is. {_FIX}", key=_OPTION)
    if is_table(text):
        return [table.data() for table in read_tables(_OPTION, text, may_guess=True)]
    if _STARTS_WITH_A_PAIR.match(text):
        return _pairs(text)
    content = text.encode(errors="replace")
    with suppress(InputError):  # YAML lacks some of JSON's escapes
        return read_documents(f"{_OPTION}.json", content)[0].data
    documents = read_documents(_OPTION, content)
    return [one.data for one in documents] if documents[1:] else documents[0].data


def _the_image(data: Any) -> Mapping[str, Any]:
    """Also from a list of one, or from the registered result of a module of openstack.cloud."""
    if isinstance(data, dict):
        data = next((data[name] for name in ("image", "images") if isinstance(data.get(name), (dict, list))), data)
    while isinstance(data, list):
        if len(data) != 1:
            raise InputError(f"{_OPTION} holds {len(data)} images. Give one.", key=_OPTION)
        data = data[0]
    if not isinstance(data, dict):
        raise InputError(f"{_OPTION} holds no properties. {_FIX}", key=_OPTION)
    if "stdout" in data and "rc" in data:
        raise InputError(f"{_OPTION} is the result of a command. Give its stdout.", key=_OPTION)
    return data


def _held(holder: str, content: Any) -> Mapping[str, Any]:
    mapping = _pairs(content.strip()) if isinstance(content, str) else as_mapping(content or {})
    if mapping is None:
        raise InputError(f"{_OPTION}: {holder} cannot be read as pairs of a name and a value. {_FIX}", key=_OPTION)
    return mapping


def _pairs(text: str) -> Mapping[str, Any] | None:
    printed = [_PRINTED.fullmatch(part) for part in _NEXT_PRINTED.split(text)]
    if all(printed) and not any(_SPACED.search(match[2] or "") for match in printed if match):
        return {match[1]: match[2] for match in printed if match}
    return as_mapping(text)
