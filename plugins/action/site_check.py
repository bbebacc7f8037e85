from __future__ import annotations

from typing import Any

from ..module_utils._core.files.transfer import Files
from ..module_utils._core.site.check import SiteCheckOptions, check_site
from ..plugin_utils._action import CheckAction
from ..plugin_utils._site import extra_vars


class ActionModule(CheckAction):
    spec = SiteCheckOptions

    def check(self, options: SiteCheckOptions, files: Files) -> dict[str, Any]:
        return check_site(options, files, self.content_of, extra_vars(self._loader))
