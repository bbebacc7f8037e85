from __future__ import annotations

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.programs import PROGRAMS
from ..plugin_utils._action import FileAction
from ..plugin_utils._program import build


class ActionModule(FileAction):
    def read_files(self) -> Files:
        name = str(self._task.args.get("name"))
        return {"program": [(name, build(name))]} if name in PROGRAMS else {}
