from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.reports.api import ProgressOptions, ReportOptions, site_progress
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._journal import journal


class ActionModule(ControllerAction):
    spec = ProgressOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        options = options_of(self.spec, self._task.args)
        options = replace(options, report=asdict(options_of(ReportOptions, options.report or {})))
        return site_progress(options, str((task_vars or {}).get("inventory_hostname")), journal())
