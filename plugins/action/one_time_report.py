from __future__ import annotations

from typing import Any

from ..filter.readable import readable
from ..module_utils._core.files.transfer import Files
from ..module_utils._core.one_time_use.api import OutcomeOptions, host_outcome
from ..module_utils._core.reports.api import TableOptions, findings_table
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of


# Not filters: the first one that a task uses loads them all, which costs each host as much as a module does.
class ActionModule(ControllerAction):
    spec = OutcomeOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        devices, findings, failures = host_outcome(options_of(self.spec, self._task.args))
        report = readable(f"{devices}\n{findings_table(findings, TableOptions())}")
        outcome = {"failed": True, "msg": "\n".join(failures)} if failures else {"_ansible_verbose_always": True}
        return {"changed": False, "report": report, **outcome}
