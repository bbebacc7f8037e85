from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from ansible.utils.display import Display

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.reports.api import ProgressOptions, ReportOptions, site_progress
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._journal import journal

_UNWATCHED = (
    "This run will not end with its changes, and its report cannot list a failure: Ansible loads the callback for that "
    "only with the first playbook of a command. Run site by itself, or take it in with import_playbook."
)


class ActionModule(ControllerAction):
    spec = ProgressOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        options = options_of(self.spec, self._task.args)
        options = replace(options, report=asdict(options_of(ReportOptions, options.report or {})))
        if options.step == "open" and not journal().read().is_watched:
            Display().warning(_UNWATCHED)
        return site_progress(options, str((task_vars or {}).get("inventory_hostname")), journal())
