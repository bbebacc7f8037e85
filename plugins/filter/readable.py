# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: readable
short_description: Shape a report so that debug prints it line by line
description:
  - Ansible's default JSON output puts a text of many lines on one line. This gives it a list of lines instead.
  - With C(callback_result_format = yaml), which prints such a text well, the text is left as it is.
options:
  _input:
    description: The text.
    type: str
    required: true
seealso:
  - {plugin: rackwright.openstack.findings_report, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ [] | rackwright.openstack.findings_report | rackwright.openstack.readable }}"
"""

RETURN = r"""
_value:
  description: The text, or its lines.
  type: raw
  sample: ["0 errors, 0 warnings"]
"""

from typing import Any

from ansible import constants
from ansible.plugins.loader import callback_loader


def readable(text: Any, /) -> str | list[str]:
    callback_loader.get("default", class_only=True)  # registers the setting, also when another callback prints
    style = constants.config.get_config_value("result_format", plugin_type="callback", plugin_name="default")
    return str(text) if style == "yaml" else str(text).splitlines()


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"readable": readable}
