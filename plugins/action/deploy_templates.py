from __future__ import annotations

from ..plugin_utils._template_action import TemplateAction


class ActionModule(TemplateAction):
    pass
