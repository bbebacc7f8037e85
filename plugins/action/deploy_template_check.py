from __future__ import annotations

from ..module_utils._core.deploy_templates.api import CheckOptions, check_deploy_templates
from ..plugin_utils._action import CheckAction
from ..plugin_utils._template_action import TemplateAction


class ActionModule(CheckAction, TemplateAction):
    spec = CheckOptions
    check = staticmethod(check_deploy_templates)
