from __future__ import annotations

from ..module_utils._core.deploy_templates.catalog import step_files_named
from ..module_utils._core.files.transfer import Files, documents_of
from ..plugin_utils._action import FileAction
from ..plugin_utils._arguments import plain


class ActionModule(FileAction):
    def read_files(self) -> Files:
        given = self._task.args
        options = ("flavors_src", "templates_src", "node_traits_src", "one_time_use_src")
        files = {option: self._read_all(option, given.get(option) or []) for option in options}
        inline = {"templates": plain(given.get("templates"), "templates")}
        names = step_files_named(documents_of(inline, "templates", files, "templates_src"))
        return {**super().read_files(), **files, "steps_src": self._read_all("steps_src", names)}
