# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: device_metadata_info
short_description: Read the device metadata document of libvirt domains
description:
  - Computes each document from the domain's XML as it is now, and the tags that
    M(rackwright.openstack.domain_device_tags) has stored. So it follows hot-plug and unplug.
  - Nova's tags are not in the XML, so a domain of Nova gets the warning C(nova-domain).
  - Uses a read-only connection. If a domain cannot be read the task fails, and still returns the others.
requirements:
  - libvirt-python
options:
  domains:
    description: Names or UUIDs. If unset, all domains.
    type: list
    elements: str
    aliases: [domain]
  inactive:
    description: Describe a running domain as it will start next.
    type: bool
    default: false
  uri:
    description: The libvirt connection. With V(kolla-ansible) as O(deployment), the default leads to Nova's libvirtd.
    type: str
    default: qemu:///system
seealso:
  - module: rackwright.openstack.domain_device_tags
  - module: rackwright.openstack.config_drive
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.deployment
  - rackwright.openstack.common.reads
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Read one domain
  rackwright.openstack.device_metadata_info:
    domain: db1
  register: found

- name: Show its tagged devices
  ansible.builtin.debug:
    var: found.domains[0].devices
"""

RETURN = r"""
domains:
  description:
    - In the stated order, or by name. Each has C(name), C(uuid), C(running) and C(devices), and so is a document.
  returned: when libvirt answered
  type: list
  elements: dict
  sample:
    - {name: db1, running: true, devices: [{type: disk, bus: scsi, address: "0:0:0:2", serial: db-01, tags: [db]}]}
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: stale-tag, subject: db1, key: target}]
"""

from ..module_utils._core.device_tags.hypervisor.api import DomainInfoOptions, read_domains
from ..module_utils._module import run_module


def main() -> None:
    run_module(read_domains, DomainInfoOptions)


if __name__ == "__main__":
    main()
