from __future__ import annotations

from typing import Any

from ..module_utils._core.deploy_templates.offline import check_catalog
from ..module_utils._core.files.parcel import Files
from ..module_utils._options import FINDINGS, SITE_STEPS, TEMPLATES, Spec
from ..plugin_utils._arguments import validated
from ..plugin_utils._template_action import TemplateAction

SPEC: Spec = {**TEMPLATES, **SITE_STEPS, **FINDINGS, "fail_on_error": {"type": "bool", "default": True}}


class ActionModule(TemplateAction):
    """The whole check runs here, because it needs no host."""

    _requires_connection = False
    _supports_async = False

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        return check_catalog(validated(self._task.args, SPEC), files)
