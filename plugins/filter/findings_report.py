from __future__ import annotations

DOCUMENTATION = r"""
name: findings_report
short_description: Lay findings out for a terminal
description:
  - Groups the findings by subject, with errors first, and ends with a count.
options:
  _input:
    description: Findings, from any module or filter of this collection.
    type: list
    elements: dict
    required: true
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ catalog | rackwright.openstack.flavor_findings | rackwright.openstack.findings_report }}"
  vars:
    catalog: [{name: m1.empty, ram: 0}]
"""

RETURN = r"""
_value:
  description: Lines of at most 100 characters.
  type: str
"""

from typing import Any

from ..module_utils._core.reports.terminal import report
from ..plugin_utils._arguments import as_filter, plain


def findings_report(findings: Any, /) -> str:
    with as_filter():
        return report(plain(findings, "findings"))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"findings_report": findings_report}
