from __future__ import annotations

from ..module_utils._core.files.transfer import Files
from ..plugin_utils._action import FileAction
from ..plugin_utils._program import build

_PROGRAM = "guest-device-roles"


class ActionModule(FileAction):
    shows_warnings = True

    def read_files(self) -> Files:
        return {"program": [(_PROGRAM, build(_PROGRAM))]}
