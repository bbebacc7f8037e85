"""The devices that a task gives for a config drive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...errors import InputError
from ...files.documents import Document
from ...values import Unquoted, as_uuid, shown


def parse_document(documents: Sequence[Document]) -> tuple[str, dict[str, Any]]:
    if len(documents) != 1:
        raise InputError(f"The task has {len(documents)} documents. Give either devices, or one file as src.")
    source, data = documents[0]
    document = data if isinstance(data, dict) else {"devices": data}
    if not isinstance(document.get("devices"), list):
        raise InputError(f"{source} holds no list of devices. Give one, or a document that has it under devices.")
    return source, document


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    return value.value if isinstance(value, Unquoted) else value


def parse_uuid(given: str | None) -> str | None:
    if given is not None and not as_uuid(given):
        raise InputError(f"uuid is {shown(given)}. Give the UUID of the domain, or leave it out.")
    return given and as_uuid(given)
