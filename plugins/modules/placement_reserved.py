# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: placement_reserved
short_description: Set the reserved counts of Placement inventories
description:
  - Changes C(reserved) and no other field, with one write for each provider that differs.
  - Lowering the count of a one-time-use device needs its scanned generation and no usage. The count of a provider
    on hold is never lowered.
  - A malformed list means no write at all. Any other failure stops only its provider, and fails the task at the end.
options:
  inventories:
    description:
      - Each has C(provider), a name or UUID; C(resource_class); and C(reserved), a number or the word V(total).
      - With C(generation), the count is changed only while the provider is at that generation. Without it, a
        provider that another writer has just changed is read again.
    type: list
    elements: dict
    required: true
  conflicts:
    description: Whether a provider that is gone, or is past the stated generation, fails the task.
    type: str
    choices: [fail, warn]
    default: fail
seealso:
  - module: rackwright.openstack.one_time_devices_info
  - module: rackwright.openstack.device_clean
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.hold
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Release a device that was cleaned at generation 7, and take another out of the pool
  rackwright.openstack.placement_reserved:
    cloud: mycloud
    inventories:
      - {provider: "cmp7_0000:8A:00.0", resource_class: CUSTOM_NVME, reserved: 0, generation: 7}
      - {provider: "cmp7_0000:8B:00.0", resource_class: CUSTOM_NVME, reserved: total}
"""

RETURN = r"""
changes:
  description:
    - The C(name) and C(uuid) of each provider that changed, with its counts by class C(before) and C(after).
    - The C(action) is V(update).
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: "cmp7_0000:8A:00.0", action: update, before: {CUSTOM_NVME: 1}, after: {CUSTOM_NVME: 0}}]
inventories:
  description: The C(provider), C(uuid), C(resource_class), C(reserved) and new C(generation) of all that are as asked.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{provider: "cmp7_0000:8A:00.0", resource_class: CUSTOM_NVME, reserved: 0, generation: 5}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.placement.api import ReserveOptions, set_reserved
from ..module_utils._module import run_module


def main() -> None:
    run_module(set_reserved, ReserveOptions)


if __name__ == "__main__":
    main()
