from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.role_variables import RoleCheckOptions, check_role
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of, variable


class ActionModule(ControllerAction):
    spec = RoleCheckOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        variables = task_vars or {}

        def value_of(name: str) -> Any:
            try:
                return variable(self._templar, variables, name)
            except AnsibleError:
                return name  # it names an undefined variable, and so is like no other value

        check_role(options_of(self.spec, self._task.args), variables, value_of)
        return {"changed": False, "findings": []}
