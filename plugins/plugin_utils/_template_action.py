"""Templates can name further files, which hold their steps."""

from __future__ import annotations

from ..module_utils._core.deploy_templates.catalog import step_files_named
from ..module_utils._core.files.transfer import Files, documents_of
from ._action import FileAction
from ._arguments import plain


class TemplateAction(FileAction):
    shows_warnings = True

    def read_files(self) -> Files:
        files = super().read_files()
        inline = {"templates": plain(self._task.args.get("templates"), "templates")}
        names = step_files_named(documents_of(inline, "templates", files, "src"))
        return {**files, "steps_src": self._read_all("steps_src", names)}
