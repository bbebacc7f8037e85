from __future__ import annotations

from typing import Any

from ..module_utils._core.errors import InputError
from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.preview import not_previewed
from ..plugin_utils._action import FileAction

_LISTS = ("flavors", "aggregates", "host_traits")


class ActionModule(FileAction):
    """A file that cannot be read is for the check of the site to report, which needs the release all the same."""

    _unread: InputError | None = None

    def read_files(self) -> Files:
        try:
            names = (f"{kind}_src" for kind in _LISTS)
            files = {option: self._read_all(option, self._task.args.get(option) or []) for option in names}
            return {**super().read_files(), **files}
        except InputError as error:
            self._unread = error
            self._task.args.update(dict.fromkeys(_LISTS))
            return {}

    def _scheduler(self) -> dict[str, Any]:
        try:
            return super()._scheduler()
        except InputError as error:
            self._unread = error
            return {"scheduler": None}

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        result = super().perform(files, task_vars)
        if self._unread and "releases" in result:
            result["findings"] = [*result["findings"], not_previewed(self._unread).as_dict()]
        return result
