"""Files of Ansible variables hold {{ }}, which only Ansible fills in."""

from __future__ import annotations

import re
from typing import Any

from ..codes import Code
from ..findings import Finding
from ..values import shown


def is_templated(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def names_used(data: Any) -> set[str]:
    """What may be the variables that the templates in the data draw on."""
    if isinstance(data, (dict, list)):
        return set().union(*map(names_used, data.values() if isinstance(data, dict) else data))
    return set(re.findall(r"\w+", data)) if is_templated(data) else set()


def not_templated(text: str, option: str, role_variable: str | None, variable: object = None) -> Finding:
    """`variable` is the key of the file that holds the list."""
    name = variable if isinstance(variable, str) and variable.isidentifier() else "THE_LIST"
    fix = f'Load the file with vars_files or -e @FILE, and pass the variable: {option}: "{{{{ {name} }}}}"'
    fix += f" ({role_variable} for the role)" if role_variable else ""
    advice = f"{fix}. In a site, write the value out, or use a YAML anchor."
    return Finding(Code.INVALID_FIELD, None, f"{shown(text)} stays text, because files are not templated. {advice}")
