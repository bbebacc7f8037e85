"""Extra specs, or an aggregate's metadata, in each form that sites write, turned into the strings that Nova stores."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from .codes import Code
from .fields import alterations, duplicates_in
from .files.limits import mapping_of, repeated_keys
from .findings import Finding
from .values import as_text, shown

_FIELDS = {
    "extra_specs": ("the extra specs are", "hw:cpu_policy: dedicated"),
    "metadata": ("metadata is", "ssd: 'true'"),
}
_LONGEST = 255
_LONGEST_TEXT_FORM = 65536
_KEY = re.compile(r"[a-zA-Z0-9_:. -]{1,255}")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# The client does not escape quotes, so a value ends only where the next pair, or the text, does.
_CLIENT_PAIR = re.compile(r"([\w:. -]{1,255})='(.{0,255}?)'(?:,\s*(?=[\w:. -]{1,255}=')|\Z)", re.DOTALL)
# Ansible's dict type parts pairs by commas or spaces. A value may hold both, so it ends only where a pair starts.
_PAIR = r"([^=]{1,255})=(?:'(.*?)'|%s)(?:[,\s]{1,32}(?=%s=(?!=))|\Z)"
_ANY_PAIR = re.compile(_PAIR % (r"""(?:"(.*?)"|(?!["'])(.*?))""", r"[A-Za-z_][\w:.-]{0,254}"), re.DOTALL)
# An item of a list is one --property, with its double quotes, unless a key follows that is surely an extra spec.
_ITEM_PAIR = re.compile(_PAIR % (r"(?!')(.*?)", r"(?:[A-Za-z_]\w{0,99}:[\w:.-]{1,255}|group_policy)"), re.DOTALL)
_SWALLOWED = re.compile(r"'[,\s]+[\w:.-]+=")  # a next pair, parted as the client never does
_JSON_WORDS = {"true": True, "false": False, "null": None}


def parse_specs(
    given: Any, inherited: Mapping[str, str], field: str = "extra_specs"
) -> tuple[dict[str, str], list[Finding]]:
    """Lay `given` over `inherited`. A null takes an inherited key away."""
    specs = dict(inherited)
    mapping = as_mapping(given)
    if mapping is None:
        what, example = _FIELDS[field]
        text = f"{what} {shown(given)}. Give a mapping, such as {{{example}}}."
        return specs, [Finding(Code.INVALID_FIELD, field, text)]
    findings = duplicates_in(mapping)
    for key, value in mapping.items():
        if type(value) is not str:
            if value is None and specs.pop(key, None) is not None:
                continue
            findings += alterations(key, value)
        written = as_text(value)
        if not _is_storable(key):
            text = f"Nova refuses the key {shown(key)}. Use up to 255 letters, digits, spaces and . : _ -"
            findings.append(Finding(Code.INVALID_FIELD, key, text))
            if written is not None:
                specs[key] = written  # so that the registry can still suggest the key that was meant
        elif written is None:
            findings.append(Finding(Code.INVALID_FIELD, key, f"{key} is {shown(value)}. Give one value, in quotes."))
        elif len(written) > _LONGEST:
            text = f"the value of {key} has {len(written)} characters. Shorten it to {_LONGEST}."
            findings.append(Finding(Code.INVALID_FIELD, key, text))
        elif not written.isascii() and _SURROGATE.search(written):
            text = f"the value of {key} holds half of a Unicode character, which Nova cannot store. Type it again."
            findings.append(Finding(Code.INVALID_FIELD, key, text))
        else:
            specs[key] = written
    return specs, findings


@lru_cache(maxsize=4096)
def _is_storable(key: str) -> bool:
    return bool(_KEY.fullmatch(key)) and key not in (".", "..")  # these two could never be deleted again


def as_mapping(given: Any, pair: re.Pattern[str] = _ANY_PAIR) -> Mapping[str, Any] | None:
    if isinstance(given, dict):
        return given
    if isinstance(given, str):
        return _from_text(given.strip(), pair) if len(given) <= _LONGEST_TEXT_FORM else None
    if not isinstance(given, list):
        return None
    if len(given) == 1 and isinstance(given[0], dict):
        return given[0]
    pairs: list[tuple[str, Any]] = []
    for item in given:
        part = as_mapping(item, _ITEM_PAIR) if isinstance(item, (dict, str)) else None
        if part is None:
            return None
        pairs += [*part.items(), *((key, part[key]) for key, _ in repeated_keys(part))]
    return mapping_of(pairs)


def _from_text(text: str, pair: re.Pattern[str]) -> Mapping[str, Any] | None:
    """The client prints {'k': 'v'} in CSV and k='v', k='v' in tables. Its --property takes k=v, and Ansible k=v,k=v."""
    if text.startswith("{"):
        return _from_python_literal(text)
    printed = _pairs(text, _CLIENT_PAIR)
    is_typed = printed is None or any(map(_SWALLOWED.search, printed.values()))
    return _pairs(text, pair) if is_typed else printed


def _pairs(text: str, pair: re.Pattern[str]) -> Mapping[str, Any] | None:
    pairs, position = [], 0
    while position < len(text):
        match = pair.match(text, position)
        if not match:
            return None
        key, *values = match.groups("")
        pairs.append((key if pair is _CLIENT_PAIR else key.strip(), "".join(values)))
        position = match.end()
    return mapping_of(pairs)


def _from_python_literal(text: str) -> Mapping[str, Any] | None:
    try:
        node = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(node, ast.Dict):
        return None
    pairs = []
    for key, value in zip(node.keys, node.values):
        if isinstance(value, ast.Name) and value.id in _JSON_WORDS:
            value = ast.Constant(_JSON_WORDS[value.id])
        if not (isinstance(key, ast.Constant) and isinstance(value, ast.Constant)):
            return None
        pairs.append((str(key.value), value.value))
    return mapping_of(pairs)
