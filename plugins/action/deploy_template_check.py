from __future__ import annotations

from ..module_utils._core.deploy_templates.offline import check_catalog
from ..module_utils._options import FINDINGS, SITE_STEPS, TEMPLATES, Spec
from ..plugin_utils._action import CheckAction
from ..plugin_utils._template_action import TemplateAction

SPEC: Spec = {**TEMPLATES, **SITE_STEPS, **FINDINGS, "fail_on_error": {"type": "bool", "default": True}}


class ActionModule(CheckAction, TemplateAction):
    spec = SPEC
    check = staticmethod(check_catalog)
