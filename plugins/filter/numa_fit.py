# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: numa_fit
short_description: Tell whether a flavor fits a host's NUMA cells, and how often
description:
  - Judges one host as Nova's NUMATopologyFilter would, with no cloud. It then places one server after the other, as
    the host would, and counts them.
  - It looks at the cells alone. M(rackwright.openstack.flavor_fit_info) also asks Placement, and judges PCI devices.
  - A flavor that cannot boot does not fit, and the reason says why. A flavor or cells that cannot be read are an error.
positional: cells
options:
  _input:
    description:
      - One flavor with C(vcpus) and C(ram), as a catalog has it, or as M(rackwright.openstack.flavors_info) or Nova
        returns it. It needs no name.
    type: raw
    required: true
  cells:
    description:
      - The host's NUMA cells, as M(rackwright.openstack.compute_host_info) returns them.
      - Each has an C(id), C(pages), and C(shared_cpus) or C(dedicated_cpus) or both. On a host that sets neither
        C(cpu_shared_set) nor C(cpu_dedicated_set), give every CPU in both.
      - C(pinned_cpus) are the dedicated CPUs that are taken. C(used_vcpus) counts the unpinned vCPUs of the guests that
        are bound to the cell. C(siblings) lists the threads of each core, and a CPU that it leaves out is a core of its
        own. CPUs are a list, or text such as V(0-3,8).
      - C(pages) has C(size_kb) and C(total) for each page size, and may have C(used) and C(reserved). The cell's memory
        and its use are the sums over these, unless C(memory_mb) states the memory.
    type: raw
    required: true
  cpu_allocation_ratio:
    description: The host's ratio of vCPUs to shared CPUs.
    type: float
    default: 4.0
  ram_allocation_ratio:
    description: The host's ratio of guest memory to its own.
    type: float
    default: 1.0
  packs_cells:
    description: The host's C([compute] packing_host_numa_cells_allocation_strategy).
    type: bool
    default: false
seealso:
  - module: rackwright.openstack.compute_host_info
  - module: rackwright.openstack.flavor_fit_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.image
  - rackwright.openstack.release.offline
"""

EXAMPLES = r"""
- name: Count the servers that a host has room for
  ansible.builtin.debug:
    msg: "{{ flavor | rackwright.openstack.numa_fit(cells=cells) }}"
  vars:
    flavor: {name: m1.pinned, vcpus: 2, ram: 2048, extra_specs: {"hw:cpu_policy": dedicated, "hw:mem_page_size": 1GB}}
    cells:
      - id: 0
        shared_cpus: [0, 8]
        dedicated_cpus: 1-3,9-11
        pinned_cpus: [1]
        siblings: [[0, 8], [1, 9], [2, 10], [3, 11]]
        pages: [{size_kb: 4, total: 1048576, used: 0}, {size_kb: 1048576, total: 8, used: 4}]
"""

RETURN = r"""
_value:
  description:
    - C(fits) is the filter's verdict, and C(capacity) the number of further servers. C(reason) says why there is none.
    - In rare cases the filter passes a pinning that the host refuses. Then C(fits) is true, and C(capacity) is 0.
    - A flavor with no NUMA layout fits, and its C(capacity) is null, because the cells set it no limit.
    - Where there is room, C(reason) is null, unless the flavor has no layout or something was not checked.
  type: dict
  sample: {fits: false, capacity: 0, reason: "cell 0 has 3 free pinned CPUs, and 4 are needed"}
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def numa_fit(flavor: Any, /, cells: Any = None, **options: Any) -> dict[str, Any]:
    from ..module_utils._core.scheduler.hardware.api import NumaFitOptions, fit_cells

    with as_filter():
        return fit_cells(options_of(NumaFitOptions, {**options, "flavor": flavor, "cells": cells}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"numa_fit": numa_fit}
