"""The action plugin of every module that needs no more of the controller than its files. See meta/runtime.yml."""

from __future__ import annotations

from ..plugin_utils._action import FileAction

# Their findings are their result, which a report shows.
_REPORTING = (
    "deploy_plan_info",
    "deploy_templates_info",
    "flavor_fit_info",
    "flavors_info",
    "metadata_datapath_info",
    "site_export",
)


class ActionModule(FileAction):
    @property
    def shows_warnings(self) -> bool:  # type: ignore[override]
        return self._module_name not in _REPORTING
