from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.findings import NOTHING_WRITTEN, codes_named, fail_on_error, silence
from ..module_utils._core.role_variables import ROLES, mistyped, near_misses
from ..module_utils._options import FINDINGS, Spec
from ..plugin_utils._action import FileAction
from ..plugin_utils._arguments import plain, validated

SPEC: Spec = {"role": {"type": "str", "choices": list(ROLES), "required": True}, **FINDINGS}


class ActionModule(FileAction):
    _requires_connection = False
    _supports_async = False

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        options, variables = validated(self._task.args, SPEC), task_vars or {}

        def value_of(name: str) -> Any:
            try:
                return plain(self._templar.template(variables.get(name)), name)
            except AnsibleError:
                return name  # it names an undefined variable, and so is like no other value

        slips = near_misses(options["role"], variables)
        findings = [one for name, meant in slips for one in mistyped(name, value_of(name), meant, value_of(meant))]
        fail_on_error(silence(findings, codes_named(options["ignore"])), NOTHING_WRITTEN)
        return {"changed": False, "findings": []}
