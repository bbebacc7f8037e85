# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: fit_report
short_description: Lay the scheduler's verdict out for a terminal
description:
  - Shows the hosts that are left after each step, why each of the others is out, and what was not checked.
options:
  _input:
    description: What M(rackwright.openstack.flavor_fit_info) returned, best with C(explain).
    type: dict
    required: true
seealso:
  - module: rackwright.openstack.flavor_fit_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Show the funnel
  ansible.builtin.debug:
    msg: "{{ fit | rackwright.openstack.fit_report }}"
  vars:
    fit: {flavors: []}
"""

RETURN = r"""
_value:
  description: The text.
  type: str
  sample: "m1.small: no host takes it\n      1  compute hosts"
"""

from typing import Any

from ..plugin_utils._arguments import as_filter


def report_of(result: Any, /) -> str:
    from ..module_utils._core.reports.api import fit_report

    with as_filter():
        return fit_report(result)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"fit_report": report_of}
