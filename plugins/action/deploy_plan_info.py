from __future__ import annotations

from ..plugin_utils._action import FileAction


class ActionModule(FileAction):
    """Reads no file, but keeps a failed task from echoing its options."""
