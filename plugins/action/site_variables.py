from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.variables import HOST_KINDS, variables_of
from ..module_utils._options import FINDINGS, STRINGS, Spec
from ..plugin_utils._action import FileAction
from ..plugin_utils._arguments import validated

SPEC: Spec = {
    "path": {"type": "str", "required": True},
    "file": {"type": "str", "choices": list(HOST_KINDS), "required": True},
    "host": {"type": "str", "required": True},
    "groups": {**STRINGS, "default": []},
    "inherited": {"type": "raw"},
    **FINDINGS,
}


class ActionModule(FileAction):
    _requires_connection = False
    _supports_async = False

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        variables = variables_of(validated(self._task.args, SPEC), self.content_of)
        # Not the task's no_log, which would hide an error's message too.
        return {"changed": False, "variables": variables, "_ansible_no_log": True}
