from __future__ import annotations

DOCUMENTATION = r"""
name: reclaim_outcome
short_description: Join the steps of a run on one-time-use devices into one host's outcome
description:
  - The role C(one_time_use) goes on after a device's failure, and uses this to report and fail at its end.
options:
  _input:
    description: The host's results of M(rackwright.openstack.one_time_host), in their order.
    type: list
    elements: dict
    required: true
  scans:
    description: The results of M(rackwright.openstack.one_time_pool).
    type: list
    elements: dict
    default: []
  answers_for_pool:
    description: Whether this host also reports what the scans found on others.
    type: bool
    default: false
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Show a host that had nothing to do
  ansible.builtin.debug:
    msg: "{{ ([{'names': ['cmp7'], 'devices': []}] | rackwright.openstack.reclaim_outcome).text }}"
"""

RETURN = r"""
_value:
  description: The devices as C(text), the C(findings), and the C(failures) for which the host should fail.
  type: dict
"""

from typing import Any

from ..module_utils._core.one_time_use.api import OutcomeOptions, host_outcome
from ..plugin_utils._arguments import as_filter, options_of


def reclaim_outcome(results: Any, /, **options: Any) -> dict[str, Any]:
    with as_filter():
        return host_outcome(options_of(OutcomeOptions, {**options, "results": results}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"reclaim_outcome": reclaim_outcome}
