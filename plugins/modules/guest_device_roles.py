# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: guest_device_roles
short_description: Name a guest's disks and NICs by their role tags
description:
  - Reads the device metadata, finds each tagged disk by its serial and each tagged NIC by its MAC address, and gives
    them udev tags and properties, C(/dev/disk/by-role/TAG) with partitions, and the NIC name C(role-TAG).
  - A device without a sure match gets no name, and is reported as unresolved.
  - Installs the program C(guest-device-roles) and its systemd units, which do the same at boot and after hot-plug.
  - If no source answers, the task fails and the names stay as they are. See C(docs/guest-roles.md).
options:
  state:
    description:
      - V(present) installs the program and names the devices.
      - V(installed) reads no document and names nothing before the next boot. It is for building an image.
      - V(absent) takes away every name and file, also the links of disks that are mounted.
    type: str
    choices: [present, installed, absent]
    default: present
  sources:
    description:
      - Where to read C(meta_data.json). The first that answers counts.
      - Each is V(metadata), V(config_drive), V(fw_cfg), a URL, or the absolute path of a file in the guest.
    type: list
    elements: str
    default: [metadata, config_drive, fw_cfg]
  nic_names:
    description:
      - V(alternative) gives a NIC a second name, and leaves the one that its network settings use.
      - V(rename) changes its main name, at once if it is down and otherwise at the next boot. The guest's network
        settings must then know it by that name or by its MAC address.
      - V(none) gives a NIC only udev tags and properties.
    type: str
    choices: [alternative, rename, none]
    default: alternative
  required:
    description: Tags that must be resolved. Otherwise the task fails, after it has named the others.
    type: list
    elements: str
    default: []
  timeout:
    description: How many seconds a request to the metadata service or a URL may take in all, from 1 to 60.
    type: int
    default: 10
  python:
    description: The interpreter that is to run the program. If unset, the one that runs this module.
    type: str
  root:
    description: The folder of a mounted image. Below any but V(/), only files are read and written.
    type: path
    default: /
requirements:
  - udev and systemd
  - Linux 5.5 and iproute2, for the names of NICs
seealso:
  - module: rackwright.openstack.server_devices
  - module: rackwright.openstack.domain_device_tags
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Name the devices, and insist on the database's disk
  rackwright.openstack.guest_device_roles:
    required: [db]
  become: true

- name: Show where it is
  ansible.builtin.debug:
    msg: "{{ ansible_facts.device_roles.disks.db.path }} is {{ ansible_facts.device_roles.disks.db.device }}"

- name: Prepare an image that is mounted here
  rackwright.openstack.guest_device_roles:
    state: installed
    root: /mnt/image
    python: /usr/bin/python3
  become: true
"""

RETURN = r"""
ansible_facts:
  description: The guest's roles. They are also kept as the local fact C(ansible_local.device_roles).
  returned: unless O(state=installed)
  type: dict
  contains:
    device_roles:
      description:
        - C(source) is the source that gave the document.
        - C(disks) has, by link name, the C(tag), C(udev_tag), C(path), C(partitions), C(device) and C(serial).
        - C(nics) has, by the same kind of name, the C(tag), C(udev_tag), C(name), C(interface) and C(mac).
        - C(unresolved) lists the C(type), C(tag) and C(reason) of each role that has no device.
      type: dict
      sample: {version: 1, disks: {db: {tag: db, device: /dev/vdb, serial: db-01}}, nics: {}, unresolved: []}
changes:
  description: The C(name) and C(action) of each file and device that changed.
  returned: success, and when a required role is unresolved
  type: list
  elements: dict
  sample: [{name: roles of vdb, action: create}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.device_tags.guest.api import GuestOptions, name_devices
from ..module_utils._module import run_module


def main() -> None:
    run_module(name_devices, GuestOptions)


if __name__ == "__main__":
    main()
