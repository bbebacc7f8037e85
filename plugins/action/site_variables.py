from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.variables import SiteVariablesOptions, variables_of
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._site import extra_vars


class ActionModule(ControllerAction):
    spec = SiteVariablesOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        variables = variables_of(options_of(self.spec, self._task.args), self.content_of, extra_vars(self._loader))
        # Not the task's no_log, which would hide an error's message too.
        return {"changed": False, "variables": variables, "_ansible_no_log": True}
