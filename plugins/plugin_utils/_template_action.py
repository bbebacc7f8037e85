"""Templates can name further files, which hold their steps."""

from __future__ import annotations

from ..module_utils._core.deploy_templates.api import step_files_of
from ..module_utils._core.files.transfer import Files
from ._action import FileAction
from ._arguments import plain


class TemplateAction(FileAction):
    shows_warnings = True
    templates_option = "src"

    def read_files(self) -> Files:
        files = self.read_named_files()
        names = step_files_of(
            files.get(self.templates_option, ()), plain(self._task.args.get("templates"), "templates")
        )
        return {**files, "steps_src": self._read_all("steps_src", names)}

    def read_named_files(self) -> Files:
        return super().read_files()
