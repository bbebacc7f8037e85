# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: devices_report
short_description: Show one-time-use devices as text
description:
  - A line for each cleaning and for each device that is burned, exposed or on hold, then the count of each state.
seealso:
  - module: rackwright.openstack.one_time_devices_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
options:
  _input:
    description: The devices that M(rackwright.openstack.one_time_devices_info) returned.
    type: list
    elements: dict
    required: true
  cleanings:
    description: The cleanings that M(rackwright.openstack.device_clean) returned.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Show the pool
  ansible.builtin.debug:
    msg: "{{ devices | rackwright.openstack.devices_report }}"
  vars:
    devices:
      - {provider: "cmp7_0000:8A:00.0", state: burned}
"""

RETURN = r"""
_value:
  description: The text.
  type: str
  sample: "cmp7_0000:8A:00.0: burned\n0 free, 0 in use, 1 burned, 0 exposed"
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of, plain


def devices_report(devices: Any, /, **options: Any) -> str:
    from ..module_utils._core.one_time_use.api import ReportOptions
    from ..module_utils._core.one_time_use.api import devices_report as report

    with as_filter():
        return report(plain(devices, "devices"), options_of(ReportOptions, options).cleanings)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"devices_report": devices_report}
