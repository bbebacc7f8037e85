"""The JSON Schema of the document. Append-only: a later version may add to it, and may never refuse more."""

from __future__ import annotations

from typing import Any, NamedTuple

from .tags import LONGEST_TAG

DISK, NIC = "disk", "nic"
# A bus of this name has no addresses. Nova also writes the word for an address that it does not know.
NONE = "none"
MAC = "[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}"
HIGHEST_VLAN = 4095


class AddressForm(NamedTuple):
    pattern: str
    example: str


ADDRESSES = {
    "pci": AddressForm(r"[0-9a-f]{4}:[0-9a-f]{2}:[01][0-9a-f]\.[0-7]", "0000:00:1f.0"),
    "scsi": AddressForm("[0-9a-f]+(:[0-9a-f]+){3}", "0:0:2:0"),
    "ide": AddressForm("[01]:[01]", "0:1"),
    "usb": AddressForm(r"[0-9a-f]+:[0-9a-f]+(\.[0-9a-f]+)*", "0:2"),
    "sata": AddressForm("[0-9a-f]+:[0-9a-f]+", "0:5"),
    "ccw": AddressForm(r"[0-9a-f]{1,2}\.[0-3]\.[0-9a-f]{4}", "fe.0.0001"),
    "xen": AddressForm("[0-9]+", "51712"),
    NONE: AddressForm(NONE, NONE),
}


def schema() -> dict[str, Any]:
    text = {"type": ["string", "null"]}
    name = {"type": "string", "minLength": 1}
    device = {
        "type": "object",
        "required": ["type", "bus"],
        "properties": {
            "type": {**name, "description": "nic or disk. Skip a type that you do not know."},
            "bus": {**name, "description": f"How to read the address: {', '.join(ADDRESSES)}, or a later one."},
            "address": {**text, "description": "Where the guest sees the device. Left out or none if unknown."},
            "mac": {**text, "pattern": _whole(MAC), "description": "The MAC address of a NIC."},
            "serial": {**text, "description": "The serial of a disk. A guest may see only its start."},
            "path": {**text, "description": "The path of a disk, where the hypervisor fixes it."},
            "devname": {**text, "description": "The name of a NIC, where the hypervisor fixes it."},
            "vlan": {"type": ["integer", "null"], "minimum": 0, "maximum": HIGHEST_VLAN},
            "vf_trusted": {"type": ["boolean", "null"]},
            "tags": {"type": ["array", "null"], "items": {"$ref": "#/definitions/tag"}},
        },
        "allOf": [
            _when("type", NIC, {"required": ["mac"], "properties": {"mac": {"type": "string"}}}),
            *(
                _when("bus", bus, {"properties": {"address": {"pattern": _whole(address_pattern(bus))}}})
                for bus in ADDRESSES
            ),
        ],
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$id": "urn:rackwright:openstack:device-metadata:1.0",
        "title": "Device role tags in meta_data.json",
        "description": "Append-only: unknown fields, types and buses are valid, and readers skip them.",
        "type": "object",
        "properties": {"devices": {"type": "array", "items": {"$ref": "#/definitions/device"}}},
        "definitions": {
            "tag": {"type": "string", "minLength": 1, "maxLength": LONGEST_TAG, "not": {"pattern": "[,/]"}},
            "device": device,
        },
    }


def address_pattern(bus: str) -> str:
    return NONE if bus == NONE else f"{NONE}|{ADDRESSES[bus].pattern}"


def _whole(pattern: str) -> str:
    """In some languages $ also matches before a last line break."""
    return rf"^({pattern})$(?!\n)"


def _when(field: str, value: str, then: dict[str, Any]) -> dict[str, Any]:
    return {"if": {"required": [field], "properties": {field: {"const": value}}}, "then": then}
