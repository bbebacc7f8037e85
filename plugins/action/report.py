from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.plan import Run
from ..module_utils._core.reports.jobs import report
from ..module_utils._core.reports.terminal import USUAL_LIMIT
from ..module_utils._options import Spec
from ..plugin_utils._action import FileAction
from ..plugin_utils._arguments import validated

SPEC: Spec = {
    "findings": {"type": "raw"},
    "sections": {"type": "raw"},
    "html": {"type": "str"},
    "json": {"type": "str"},
    "junit": {"type": "str"},
    "limit": {"type": "int", "default": USUAL_LIMIT},
}


class ActionModule(FileAction):
    _requires_connection = False
    _supports_async = False

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        given = dict(self._task.args)
        # Not copied, and not held to the limits of a file: the hosts of 10,000 flavors can be millions of values.
        results = {name: given.pop(name, None) for name in ("findings", "sections")}
        return report({**validated(given, SPEC), **results}, Run(diff=bool(self._task.diff)))
