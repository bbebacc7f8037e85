# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: domain_device_tags
short_description: Keep role tags for the disks and NICs of libvirt domains
description:
  - Stores tags in each domain's metadata, both live and persistent. One error means no write at all.
  - A tag is stored with the disk's serial or the NIC's MAC, so it does not pass to another device that is later plugged
    into the same place.
  - For a server of Nova, use M(rackwright.openstack.server_devices).
requirements:
  - libvirt-python
options:
  domains:
    description:
      - A list. Each has C(name), which may be a UUID, and C(tags), whose entries are those of the filter
        P(rackwright.openstack.device_metadata#filter). A device that is named gets exactly the stated tags.
      - With C(state) V(absent), a domain loses all its tags and its fw_cfg entry.
    type: raw
    required: true
  prune:
    description: Remove the tags of a listed domain's other devices, also of those that are unplugged.
    type: bool
    default: false
  force:
    description: Tag a domain that Nova owns, with a warning. Nova drops the tags at a hard reboot or a move.
    type: bool
    default: false
  fw_cfg:
    description:
      - Whether the listed domains get the document as the fw_cfg file C(opt/org.rackwright/meta_data.json), from their
        next start on.
      - If unset, a domain that has the file keeps it, and it is brought up to date.
    type: bool
  fw_cfg_dir:
    description:
      - The folder for those files, which are named C(UUID.json). QEMU has to be able to read it.
      - With V(kolla-ansible) as O(deployment), it is a path in the container C(nova_libvirt), on one of its volumes.
    type: path
    default: /var/lib/libvirt/device-tags
  uri:
    description: The libvirt connection. With V(kolla-ansible) as O(deployment), the default leads to Nova's libvirtd.
    type: str
    default: qemu:///system
seealso:
  - module: rackwright.openstack.device_metadata_info
  - module: rackwright.openstack.server_devices
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.deployment
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Tag two disks and a NIC, and hand the document to the guest
  rackwright.openstack.domain_device_tags:
    domains:
      - name: db1
        tags:
          - {target: vdb, tag: data}
          - {serial: wal-01, tags: [wal, fast]}
          - {mac: "52:54:00:12:34:56", tag: replication}
    fw_cfg: true
  become: true

- name: Remove every tag of a domain
  rackwright.openstack.domain_device_tags:
    domains: [{name: db1, state: absent}]
  become: true
"""

RETURN = r"""
domains:
  description:
    - Each listed domain after the task, with C(name), C(uuid), C(running) and C(devices).
    - C(next_devices) is what C(devices) will be after the next start. C(listed_as) is the name as it was given.
  returned: success
  type: list
  elements: dict
  sample:
    - {name: db1, running: true, devices: [{type: disk, bus: scsi, address: "0:0:0:2", serial: db-01, tags: [db]}]}
changes:
  description: What was changed, each with C(name) and C(action).
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: "db1: live tags", action: create}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: unmatchable-device, subject: db1, key: serial}]
"""

from ..module_utils._core.device_tags.hypervisor.api import DomainOptions, tag_domains
from ..module_utils._module import run_module


def main() -> None:
    run_module(tag_domains, DomainOptions)


if __name__ == "__main__":
    main()
