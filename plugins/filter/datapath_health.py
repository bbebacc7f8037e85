# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: datapath_health
short_description: Join the datapath health of many hosts
description:
  - Takes what each host registered from M(rackwright.openstack.metadata_datapath_info), also if that task failed.
  - A host that was unreachable or failed gives the warning C(not-audited). One without a datapath gives no finding.
options:
  _input:
    description: The results, by host.
    type: dict
    required: true
  ignore:
    description: Finding codes to leave out.
    type: list
    elements: str
    default: []
seealso:
  - module: rackwright.openstack.metadata_datapath_info
  - module: rackwright.openstack.report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Show the findings of all hosts
  ansible.builtin.debug:
    msg: "{{ (results | rackwright.openstack.datapath_health).findings }}"
  vars:
    results:
      compute1: {configured: false, healthy: false, ports: [], findings: []}
      compute2: {unreachable: true, msg: Connection refused}
"""

RETURN = r"""
_value:
  description: C(hosts), as a report takes them, and C(findings), each with its host in the subject.
  type: dict
  sample: {hosts: {cmp7: {configured: true, healthy: true}}, findings: []}
"""

from typing import Any

from ..module_utils._core.options import Ignoring
from ..plugin_utils._arguments import as_filter, options_of, plain


def datapath_health(results: Any, /, **options: Any) -> dict[str, Any]:
    from ..module_utils._core.audit.api import join_hosts

    with as_filter():
        return join_hosts(plain(results, "results"), options_of(Ignoring, options).ignored)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"datapath_health": datapath_health}
