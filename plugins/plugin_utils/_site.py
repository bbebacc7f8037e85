"""The variables of a run, and its site, for a lookup or an action."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.utils.display import Display
from ansible.utils.vars import load_extra_vars

from ..module_utils._core.site.folder import Folder
from ..module_utils._core.site.run_variables import RunVariables
from ..module_utils._core.site.settings import ExtraVars
from ..module_utils._core.site.variables import Site
from ._action import content_of
from ._arguments import variable

# Ansible works out a play's `hosts` in its main process, and forks each task from that. So what is read there serves
# every host, batch and task, and no large value travels. Where nothing was read ahead, a task reads for itself.
_SITES: dict[str, Site] = {}


def extra_vars(loader: Any) -> ExtraVars:
    arguments = context.CLIARGS.get("extra_vars") or ()
    files = [os.path.expanduser(argument[1:]) for argument in arguments if argument.startswith("@")]
    return ExtraVars(load_extra_vars(loader), files)


def run_variables(plugin: Any, variables: Mapping[str, Any]) -> RunVariables:
    extra = extra_vars(plugin._loader)

    def given(name: str) -> Any:
        return variables.get(name) if name == "groups" else variable(plugin._templar, variables, name)

    def read(path: str, name: str) -> bytes:
        Display().vvv(f"Reading the site's file {path}")
        return content_of(plugin._loader, path, name)

    def open_site(path: str) -> Site:
        folder = Folder(path)
        # A hold that is added during a long run counts for the batches that are still to come.
        if path not in _SITES or _SITES[path].fingerprint != folder.fingerprint():
            _SITES[path] = Site(folder, read, extra)
        return _SITES[path]

    return RunVariables(variables, given, extra, open_site)
