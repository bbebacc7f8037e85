from __future__ import annotations

from ..module_utils._core.flavors.api import CheckOptions, check_flavors
from ..plugin_utils._action import CheckAction


class ActionModule(CheckAction):
    spec = CheckOptions
    check = staticmethod(check_flavors)
