# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: config_drive
short_description: Write the device metadata document to a config drive
description:
  - Creates an image with the label C(config-2), or updates one. It sets C(devices) in
    C(openstack/latest/meta_data.json), and in each dated copy from 2016-06-30 on.
  - All other keys and files stay, and so do the image's owner, mode and SELinux label. The diff shows none of them.
  - An empty list does not replace the devices of a drive that Nova has written, unless C(emptied-drive) is ignored.
  - The image is replaced in one step. A running domain keeps the old one until it is started again.
requirements:
  - xorriso, for iso9660
  - mtools and dosfstools, for vfat
options:
  path:
    description: The raw image, of at most 1 GiB. A file that is not a config drive is refused.
    type: path
    required: true
  devices:
    description: The list of devices, or a document that has it under C(devices). It is checked first.
    type: raw
  src:
    description: A JSON or YAML file on the controller, in place of O(devices). Only its C(devices) are taken.
    type: str
  format:
    description: The file system. If unset, an image keeps its own, and a new one gets V(iso9660).
    type: str
    choices: [iso9660, vfat]
  uuid:
    description: The instance's UUID, which cloud-init needs. It is written only to a drive that has none.
    type: str
seealso:
  - module: rackwright.openstack.device_metadata_info
  - module: rackwright.openstack.guest_device_roles
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Read a domain as it will start next
  rackwright.openstack.device_metadata_info:
    domain: db1
    inactive: true
  register: found

- name: Put its document on its config drive
  rackwright.openstack.config_drive:
    path: /var/lib/libvirt/images/db1-config.iso
    devices: "{{ found.domains[0].devices }}"
    uuid: "{{ found.domains[0].uuid }}"
  become: true
"""

RETURN = r"""
format:
  description: The image's file system.
  returned: success
  type: str
  sample: iso9660
changes:
  description: What was changed, each with C(name) and C(action).
  returned: success
  type: list
  elements: dict
  sample: [{name: "/srv/db1.iso:/openstack/latest/meta_data.json", action: update}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.device_tags.drive.api import DriveOptions, write_drive
from ..module_utils._module import run_module


def main() -> None:
    run_module(write_drive, DriveOptions)


if __name__ == "__main__":
    main()
