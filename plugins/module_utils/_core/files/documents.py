"""Turn the bytes of an operator's file into plain data."""

from __future__ import annotations

import json
import re
import sys
from typing import Any, NamedTuple

from ..errors import FileError, MissingLibraryError
from ..values import Unquoted
from .client_tables import is_table, read_tables
from .limits import MAX_BYTES, hold_to_limits, mapping_of, too_deep, too_large
from .tables import read_csv

_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


class Document(NamedTuple):
    source: str  # a file name, or the option that held the data
    data: Any


def read_documents(source: str, content: bytes) -> list[Document]:
    """One document, or one for each `---` of a YAML file. An empty file is refused: it is often a failed export."""
    if len(content) > MAX_BYTES:
        raise too_large(source)
    text = decoded(source, content)
    form = format_of(source, text)
    if "\n>>>>>>> " in text and (marker := _CONFLICT.search(text)):
        line = text.count("\n", 0, marker.start()) + 1
        raise FileError(source, "a merge conflict is not resolved. Keep one side, without the markers.", line)
    if not text.strip():
        parts = []
    elif form == "table":
        parts = [table.data() for table in read_tables(source, text)]
    elif form == "json":
        parts = [_read_json(source, text)]
    elif form == "csv":
        parts = [read_csv(source, text)]
    else:
        parts = _read_yaml(source, text)
    documents = [Document(source, part) for part in parts if part is not None]
    if not documents:
        raise FileError(source, "is empty. Fill it, or leave it out.")
    return documents


def format_of(source: str, text: str) -> str:
    if is_table(text):
        return "table"
    return {"json": "json", "csv": "csv", "tsv": "csv"}.get(source.rpartition(".")[2].lower(), "yaml")


def decoded(source: str, content: bytes) -> str:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FileError(source, "the text is not UTF-8. Save the file as UTF-8.", line) from None
    if "\0" in text:
        raise FileError(source, "is not UTF-8 text: it holds zero bytes. Save it as UTF-8 YAML, JSON or CSV.")
    return text


def _read_json(source: str, text: str) -> Any:
    try:
        data = json.loads(text, object_pairs_hook=mapping_of, parse_float=_decimal)
    except json.JSONDecodeError as error:
        text = f"not valid JSON ({error.msg}). Correct it there."
        raise FileError(source, text, error.lineno, error.colno) from None
    except RecursionError:
        raise too_deep(source) from None
    except ValueError:
        raise FileError(source, "holds a number that is too long to read. Put it in quotes.") from None
    hold_to_limits(source, data)
    return data


def _decimal(text: str) -> float | Unquoted:
    number = float(text)
    return number if str(number) == text else Unquoted(text, number)


def _read_yaml(source: str, text: str) -> list[Any]:
    try:
        from .yaml_text import read_yaml
    except ImportError:
        raise MissingLibraryError("PyYAML", sys.executable) from None
    return read_yaml(source, text)
