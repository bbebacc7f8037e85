"""Turn what Ansible hands to a filter or an action into plain, validated data."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._core.errors import InputError, RackwrightError
from ..module_utils._core.files.limits import MAX_DEPTH, MAX_VALUES, too_deep, too_many
from ..module_utils._core.options import Kind, options_from
from ..module_utils._core.spelling import closest, did_you_mean
from ..module_utils._core.values import as_text
from ..module_utils._options import spec_of


def options_of(kind: type[Kind], arguments: Mapping[str, Any]) -> Kind:
    spec = spec_of(kind)
    for name in arguments:
        if name not in spec:
            hint = did_you_mean(closest(name, spec), f"The options are {', '.join(spec)}.")
            raise InputError(f"{name} is not an option. {hint}")
    refuse_garbled(arguments)
    given = {name: plain(value, name) for name, value in arguments.items() if value is not None}
    # Ansible's validator copies all that it sees, which is slow for a long list.
    raw = {name: value for name, value in given.items() if spec[name]["type"] == "raw"}
    result = ArgumentSpecValidator(spec).validate({**given, **dict.fromkeys(raw, True)})
    if result.error_messages:
        raise InputError(result.error_messages[0])
    return options_from(kind, {**result.validated_parameters, **raw})


def refuse_garbled(arguments: Mapping[str, Any]) -> None:
    """Before ansible-core 2.19, an expression whose result holds a date gives Python's text for that result."""
    for name, value in arguments.items():
        if isinstance(value, str) and value.startswith(("[", "{")) and re.search(r"datetime\.date(time)?\(\d", value):
            raise InputError(f"{name} holds an unquoted date, so Ansible turned all of it into text. Quote the date.")


def variable(templar: Any, variables: Mapping[str, Any], name: str) -> Any:
    """None if it is unset or `omit`, which ansible-core 2.19 drops from a list, and an older one leaves as a text."""
    kept = [value for value in templar.template([variables.get(name)]) if value != variables.get("omit")]
    return plain(kept[0], name) if kept else None


def plain(data: Any, source: str) -> Any:
    """Ansible's lazy, tagged containers rebuilt once as built-in types, within the limits that files have."""
    values = 0

    def rebuilt(value: Any, depth: int) -> Any:
        nonlocal values
        if isinstance(value, str):
            return str.__str__(value)  # drops the subclass, and with it the tags
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, (int, float)):
            return int(value) if isinstance(value, int) else float(value)
        if not isinstance(value, (Mapping, list, tuple, set)):
            return str(value)  # a date, or a string from the vault
        values += len(value)
        if depth >= MAX_DEPTH or values > MAX_VALUES:
            raise too_deep(source) if depth >= MAX_DEPTH else too_many(source)
        if isinstance(value, Mapping):
            return {as_text(rebuilt(key, depth)) or "": rebuilt(item, depth + 1) for key, item in value.items()}
        return [rebuilt(item, depth + 1) for item in value]

    return rebuilt(data, 0)


@contextmanager
def as_filter() -> Iterator[None]:
    try:
        yield
    except RackwrightError as error:
        raise AnsibleFilterError(str(error)) from None
