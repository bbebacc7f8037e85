from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.run_variables import SiteSettingsOptions
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._site import run_variables


class ActionModule(ControllerAction):
    spec = SiteSettingsOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        result = run_variables(self, task_vars or {}).for_role(options_of(self.spec, self._task.args).role)
        # Not the task's no_log, which would hide an error's message too.
        return {"changed": False, **result, "_ansible_no_log": True}
