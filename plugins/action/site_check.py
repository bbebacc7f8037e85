from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.check import SiteCheckOptions, check_site
from ..plugin_utils._action import CheckAction
from ..plugin_utils._arguments import options_of
from ..plugin_utils._site import extra_vars


class ActionModule(CheckAction):
    spec = SiteCheckOptions

    def check(self, options: SiteCheckOptions, files: Files) -> dict[str, Any]:
        others = [options_of(self.spec, one) for one in options.other_regions]
        with_files = [
            (one, {"definitions_src": self._read_all("definitions_src", list(one.definitions_src or ()))})
            for one in others
        ]
        return check_site(options, files, self.content_of, extra_vars(self._loader), with_files)
