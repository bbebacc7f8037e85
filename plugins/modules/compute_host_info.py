# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: compute_host_info
short_description: Read a compute host's NUMA cells and PCI devices as Nova counts them
description:
  - No API of Nova shows these. They come from libvirt, over a read-only connection, and from nova-compute's files.
    No credential is needed, and no other option of those files is returned or quoted.
  - Stopped servers keep their CPUs, pages and devices. A domain that is not Nova's takes none, as Nova sees it.
  - Give the results to M(rackwright.openstack.flavor_fit_info) as C(hosts). See docs/scheduling.md.
requirements:
  - libvirt-python
options:
  nova_conf:
    description:
      - nova-compute's main file. The task fails without it.
      - With O(deployment), the default stands for that one's file below O(root).
    type: path
    default: /etc/nova/nova.conf
  config_files:
    description:
      - Every file and folder that nova-compute reads, in its order.
      - If unset, they are found as in M(rackwright.openstack.nova_pci_config). RV(unread) says so if their order
        matters and cannot be told.
    type: list
    elements: path
  root:
    description: The host's root folder, below which O(deployment) looks for Nova's files.
    type: path
    default: /
  uri:
    description: The libvirt connection. With V(kolla-ansible) as O(deployment), the default leads to Nova's libvirtd.
    type: str
    default: qemu:///system
notes:
  - The files are read as they are now, which is not how Nova runs if it has not been restarted since an edit.
  - Nova also counts a server that has no domain here, because it is being built or awaits the confirmation of a resize.
  - A server that was deleted while the host was down counts until Nova has removed its domain.
seealso:
  - module: rackwright.openstack.flavor_fit_info
  - module: rackwright.openstack.nova_pci_config
  - {plugin: rackwright.openstack.numa_fit, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.deployment
  - rackwright.openstack.common.reads
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Read the host
  rackwright.openstack.compute_host_info:
    deployment: kolla-ansible
  become: true
  register: hardware

- name: Ask how many pinned servers it still takes
  ansible.builtin.debug:
    msg: "{{ flavor | rackwright.openstack.numa_fit(cells=hardware.cells) }}"
  vars:
    flavor: {name: pinned, vcpus: 4, ram: 8192, extra_specs: {"hw:cpu_policy": dedicated}}
"""

RETURN = r"""
host:
  description: The name of the compute service, which aggregates use.
  returned: success
  type: str
  sample: compute1
node:
  description: The name of the hypervisor, which Placement uses.
  returned: success
  type: str
  sample: compute1.example.org
cells:
  description:
    - The NUMA cells, as P(rackwright.openstack.numa_fit#filter) takes them. Null if they cannot be told.
    - With C(vcpu_pin_set) or no CPU set, each CPU is both shared and dedicated.
    - C(used_vcpus) and the pages' C(used) count only servers that have a NUMA layout. C(reserved) is from
      C(reserved_huge_pages).
  returned: success
  type: list
  elements: dict
  sample:
    - id: 0
      socket: 0
      shared_cpus: [0, 8]
      dedicated_cpus: [1, 2, 9, 10]
      pinned_cpus: [1, 9]
      used_vcpus: 2
      siblings: [[0, 8], [1, 9], [2, 10]]
      memory_mb: 12288
      pages:
        - {size_kb: 4, total: 1048576, used: 524288, reserved: 0}
        - {size_kb: 1048576, total: 8, used: 4, reserved: 1}
pci_pools:
  description:
    - One for each device that C(device_spec) offers. Null if they cannot be told.
    - The virtual functions of one parent share a pool, under its address.
    - C(resource_class) and C(traits) are set if the host reports the pool to Placement.
  returned: success
  type: list
  elements: dict
  sample:
    - address: "0000:81:00.0"
      vendor_id: "8086"
      product_id: "1515"
      device_type: type-VF
      numa_node: 1
      total: 8
      free: 6
      resource_class: null
      traits: []
      tags: {physical_network: physnet1}
cpu_allocation_ratio:
  description: From Nova's files, or else their C(initial_cpu_allocation_ratio). Null if they set neither.
  returned: success
  type: float
  sample: 2.0
ram_allocation_ratio:
  description: The same for memory.
  returned: success
  type: float
  sample: 1.0
packs_cells:
  description: Whether Nova fills one cell before it uses the next.
  returned: success
  type: bool
  sample: false
cpu_info:
  description: What C(capabilities:cpu_info) specs are held against.
  returned: success
  type: dict
  sample:
    arch: x86_64
    model: Icelake-Server
    vendor: Intel
    topology: {cells: 2, sockets: 1, cores: 4, threads: 2}
    features: [aes, avx2]
supported_instances:
  description: Each kind of guest's architecture, hypervisor and mode, which an image's properties are held against.
  returned: success
  type: list
  elements: list
  sample: [[x86_64, kvm, hvm]]
hypervisor_type:
  description: As libvirt names it.
  returned: success
  type: str
  sample: QEMU
hypervisor_version:
  description: As Nova stores it.
  returned: success
  type: int
  sample: 8002002
servers:
  description: The IDs of the servers that have a domain here.
  returned: success
  type: list
  elements: str
  sample: [6c0b1f0e-5a0c-4d55-9f0e-3b1f6f1c2a77]
used_memory_mb:
  description: The memory of those servers.
  returned: success
  type: int
  sample: 6144
other_domains:
  description: The names of the domains that are not Nova's.
  returned: success
  type: list
  elements: str
  sample: []
unread:
  description: What could not be read or had to be assumed, each in a sentence with its cause. Empty if nothing.
  returned: success
  type: list
  elements: str
  sample: ["If nova-compute reads both, it has other settings than these. Set config_files."]
findings:
  description: A warning for each sentence of RV(unread).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: not-audited, subject: compute1}]
"""

from ..module_utils._core.scheduler.host.api import HostInfoOptions, describe_host
from ..module_utils._module import run_module


def main() -> None:
    run_module(describe_host, HostInfoOptions)


if __name__ == "__main__":
    main()
