"""Early patch releases of ansible-core 2.16 to 2.18 evaluate templates in a result that is read from hostvars.

That is CVE-2024-11079. The role one_time_use and the audit have to read their hosts' results that way, so on such a
controller each opening of a template in them gets a space. Otherwise a compute host could run code there.
"""

from __future__ import annotations

import re
import sys
from typing import Any

_OPENING = re.compile(r"\{(?=[{%#])|^#(?=jinja2:)")


def evaluates_results() -> bool:
    """Asked of the code and not of the version, since distributions bring the fix to older ones."""
    helpers = sys.modules.get("ansible.template.native_helpers")  # gone since 2.19
    return helpers is not None and not hasattr(helpers, "_is_unsafe")


def defused(value: Any) -> Any:
    if isinstance(value, dict):
        return {defused(key): defused(item) for key, item in value.items()}
    if isinstance(value, list):
        return [defused(item) for item in value]
    return _OPENING.sub(r"\g<0> ", str.__str__(value)) if isinstance(value, str) else value
