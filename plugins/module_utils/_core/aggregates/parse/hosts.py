"""The field `hosts`, which both kinds of entry have."""

from __future__ import annotations

import re

from ...fields import Fields
from ...files.templating import is_templated
from ...plan import is_range
from ...values import shown

TEMPLATED = 'holds {{ }}, and files are not templated. Write the value, or "{{ name }}" of a key of the same file.'
_NAME_OR_PATTERN = re.compile(r"[A-Za-z0-9._*?!\[\]-]{1,255}")


def host_names(fields: Fields) -> tuple[str, ...] | None:
    names = fields.names("hosts")
    for name in names or ():
        if is_templated(name):
            fields.refuse("hosts", f"hosts {TEMPLATED}")
        elif is_range(name):
            fields.refuse(
                "hosts", f"{name} is a range, which hosts does not take. List them, or write as in cmp0[1-9]."
            )
        elif not _NAME_OR_PATTERN.fullmatch(name):
            fields.refuse("hosts", f"{shown(name)} is not a host's name. Give a list, with one name in each item.")
    return None if names is None else tuple(names)
