from __future__ import annotations

from ..module_utils._core.files.transfer import Files
from ..plugin_utils._template_action import TemplateAction


class ActionModule(TemplateAction):
    shows_warnings = False
    templates_option = "templates_src"

    def read_named_files(self) -> Files:
        options = (
            "flavors_src",
            "templates_src",
            "node_traits_src",
            "one_time_use_src",
            "aggregates_src",
            "host_traits_src",
        )
        files = {option: self._read_all(option, self._task.args.get(option) or []) for option in options}
        return {**super().read_named_files(), **files}
