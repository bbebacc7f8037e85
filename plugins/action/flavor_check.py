from __future__ import annotations

from typing import Any

from ..module_utils._core.files.parcel import Files
from ..module_utils._core.flavors.offline import check_flavors
from ..module_utils._options import CATALOG, DEFINITIONS, FINDINGS, IMAGE, VALIDATION, Spec
from ..plugin_utils._action import FileAction
from ..plugin_utils._arguments import validated

SPEC: Spec = {
    **CATALOG,
    **VALIDATION,
    **DEFINITIONS,
    **IMAGE,
    **FINDINGS,
    "fail_on_error": {"type": "bool", "default": True},
}


class ActionModule(FileAction):
    """The whole check runs here, because it needs no host."""

    _requires_connection = False
    _supports_async = False
    shows_warnings = True

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        return check_flavors(validated(self._task.args, SPEC), files)
