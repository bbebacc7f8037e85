from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.check import check_site
from ..module_utils._options import DEFINITIONS, FINDINGS, IMAGE, SITE_STEPS, VALIDATION, Spec
from ..plugin_utils._action import CheckAction

SPEC: Spec = {
    "path": {"type": "str", "required": True},
    "profiles": {"type": "dict"},
    **VALIDATION,
    **DEFINITIONS,
    **IMAGE,
    **SITE_STEPS,
    **FINDINGS,
    "ignore_in": {"type": "dict"},
    "hosts": {"type": "dict"},
    "groups": {"type": "dict"},
    "fail_on_error": {"type": "bool", "default": True},
}


class ActionModule(CheckAction):
    spec = SPEC

    def check(self, options: Mapping[str, Any], files: Files) -> dict[str, Any]:
        return check_site(options, files, self.content_of)
