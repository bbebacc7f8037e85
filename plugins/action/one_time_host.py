from __future__ import annotations

from ..plugin_utils._action import FileAction


class ActionModule(FileAction):
    shows_warnings = True
