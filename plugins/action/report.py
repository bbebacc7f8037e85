from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.plan import Run
from ..module_utils._core.reports.api import ReportOptions, report
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._journal import journal


class ActionModule(ControllerAction):
    spec = ReportOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        given = dict(self._task.args)
        # Not copied, and not held to the limits of a file: the hosts of 10,000 flavors can be millions of values.
        results = {name: given.pop(name, None) for name in ("findings", "sections")}
        return report(replace(options_of(self.spec, given), **results), Run(diff=bool(self._task.diff)), journal())
