# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: deploy_template_findings
short_description: Check deploy templates in an expression
description:
  - Gives the findings that M(rackwright.openstack.deploy_template_check) would.
options:
  _input:
    description: The templates, as a list, a mapping by name, or one template.
    type: raw
    required: true
seealso:
  - module: rackwright.openstack.deploy_template_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.common
  - rackwright.openstack.baremetal.steps
"""

EXAMPLES = r"""
- name: Show what is wrong with a template
  ansible.builtin.debug:
    msg: "{{ templates | rackwright.openstack.deploy_template_findings }}"
  vars:
    templates:
      - name: CUSTOM_MIRROR
        steps: [{interface: raid, step: create_configuration, priority: 10, args: {}}]
"""

RETURN = r"""
_value:
  description: The findings. Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  type: list
  elements: dict
  sample: [{severity: warning, code: unknown-step, subject: CUSTOM_MIRROR, key: raid.create_configuration}]
"""

from typing import Any

from ..module_utils._core.findings import as_dicts
from ..plugin_utils._arguments import as_filter, options_of


def deploy_template_findings(templates: Any, /, **options: Any) -> list[dict[str, Any]]:
    from ..module_utils._core.deploy_templates.api import InlineTemplates, findings_of

    with as_filter():
        _, findings = findings_of(options_of(InlineTemplates, {**options, "templates": templates}), {})
        return as_dicts(findings)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"deploy_template_findings": deploy_template_findings}
