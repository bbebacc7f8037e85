from __future__ import annotations

from ..module_utils._core.flavors.offline import check_flavors
from ..module_utils._options import CATALOG, DEFINITIONS, FINDINGS, IMAGE, VALIDATION, Spec
from ..plugin_utils._action import CheckAction

SPEC: Spec = {
    **CATALOG,
    **VALIDATION,
    **DEFINITIONS,
    **IMAGE,
    **FINDINGS,
    "fail_on_error": {"type": "bool", "default": True},
}


class ActionModule(CheckAction):
    spec = SPEC
    check = staticmethod(check_flavors)
