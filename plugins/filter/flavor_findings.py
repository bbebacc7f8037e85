# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: flavor_findings
short_description: Check a flavor catalog in an expression
description:
  - Gives the findings that M(rackwright.openstack.flavor_check) would. That module is faster on a long catalog.
positional: validation
options:
  _input:
    description: The catalog, as a list of flavors, a mapping of them by name, or one flavor.
    type: raw
    required: true
seealso:
  - module: rackwright.openstack.flavor_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.flavors.image
  - rackwright.openstack.release.offline
"""

EXAMPLES = r"""
- name: Show what is wrong with a flavor
  ansible.builtin.debug:
    msg: "{{ catalog | rackwright.openstack.flavor_findings(validation='strict', allow=['scs:*']) }}"
  vars:
    catalog:
      - {name: m1.pinned, vcpus: 2, ram: 2048, extra_specs: {"hw:cpu_pollicy": dedicated}}
"""

RETURN = r"""
_value:
  description: The findings. Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  type: list
  elements: dict
  sample: [{severity: error, code: unknown-key, subject: m1.pinned, key: "hw:cpu_pollicy", suggestion: "hw:cpu_policy",
    message: "m1.pinned: hw:cpu_pollicy is not a known extra spec. Did you mean hw:cpu_policy?"}]
"""

from typing import Any

from ..module_utils._core.findings import as_dicts
from ..plugin_utils._arguments import as_filter, options_of


def flavor_findings(flavors: Any, /, validation: Any = None, **options: Any) -> list[dict[str, Any]]:
    from ..module_utils._core.flavors.api import FindingsOptions, findings_of

    with as_filter():
        given = options_of(FindingsOptions, {**options, "flavors": flavors, "validation": validation})
        return as_dicts(findings_of(given, {})[1])


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"flavor_findings": flavor_findings}
