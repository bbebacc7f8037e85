from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.plan import Run
from ..module_utils._core.reports.api import ReportOptions, report
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._journal import journal


def _named_from(folder: str, finding: Any) -> Any:
    """The playbooks give modules absolute names, and a CI system finds a file only from its repository's root."""
    file = finding.get("file") if isinstance(finding, Mapping) else None
    return {**finding, "file": file.removeprefix(folder)} if isinstance(file, str) else finding


class ActionModule(ControllerAction):
    spec = ReportOptions

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        given = dict(self._task.args)
        # Not copied, and not held to the limits of a file: the hosts of 10,000 flavors can be millions of values.
        results = {name: given.pop(name, None) for name in ("findings", "sections")}
        if isinstance(results["findings"], list):
            here = os.getcwd() + os.sep
            results["findings"] = [_named_from(here, one) for one in results["findings"]]
        return report(replace(options_of(self.spec, given), **results), Run(diff=bool(self._task.diff)), journal())
