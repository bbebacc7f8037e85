# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: findings_report
short_description: Lay findings out for a terminal
description:
  - Groups the findings by subject, with errors first, and ends with a count.
  - Names the file and line where a finding has them, and spells out control characters.
options:
  _input:
    description: Findings, from any module or filter of this collection.
    type: list
    elements: dict
    required: true
  limit:
    description:
      - How many findings to show, or V(0) for all. The rest are counted by code.
      - Errors go first, and the codes take turns.
    type: int
    default: 50
seealso:
  - module: rackwright.openstack.report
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
  description: Lines of at most 100 characters, but for a long path.
  type: str
  sample: "0 errors, 0 warnings"
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of, plain


def findings_report(findings: Any, /, **options: Any) -> str:
    from ..module_utils._core.reports.api import TableOptions, findings_table

    with as_filter():
        return findings_table(plain(findings, "findings"), options_of(TableOptions, options))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"findings_report": findings_report}
