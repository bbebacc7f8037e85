# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: server_devices
short_description: Declare the tagged volumes and ports of Nova servers
description:
  - Attaches volumes and ports with their role tags, boots a missing server with them, and reads the tags back.
  - One error, such as a repeated tag, means no write at all. Devices that are not listed are left alone.
  - A volume of a running server is retagged only if its bus lets it leave and return. Otherwise stop the server.
  - What an earlier run has left detached, or half detached, is mended before anything else.
  - Needs Nova's API 2.70. The guide is C(docs/server-devices.md).
options:
  servers:
    description:
      - A list of mappings with C(name) (a name or an ID), and any of C(volumes), C(ports) and C(boot).
      - A volume has C(volume) (a name or an ID), C(tag), C(state), C(delete_on_termination) and C(root).
      - A port has C(port) (a name or an ID) or C(network), C(tag) and C(state). With C(network) it is the server's
        port on that network, which is made if there is none.
      - C(boot) is used only if the server does not exist. It has C(flavor), C(image), C(key_name),
        C(availability_zone), C(config_drive), C(user_data) and C(metadata).
      - The option is never logged, since user data can hold secrets.
    type: raw
  src:
    description: YAML or JSON files on the controller that hold more O(servers), which come first.
    type: list
    elements: str
  detach:
    description: Allow unplugging a device from its guest, which a new tag and the state V(absent) both need.
    type: bool
    default: false
  recreate_ports:
    description:
      - Allow the detach of a port that Nova may have made itself, and would then delete.
      - If it does, the port is made again with its MAC, addresses, settings and floating IPs, under a new ID.
    type: bool
    default: false
  wait_timeout:
    description: Seconds to wait for each attach, detach or boot.
    type: int
    default: 600
  backup_dir:
    description:
      - Where a device is recorded while it is detached, on the host that runs the task.
      - The next run finishes a killed retag from here, so the folder must outlast the run.
    type: path
    default: ~/.local/state/rackwright/servers
seealso:
  - module: rackwright.openstack.guest_device_roles
  - module: rackwright.openstack.domain_device_tags
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Give two servers their tagged devices, and boot the second if it is missing
  rackwright.openstack.server_devices:
    cloud: mycloud
    servers:
      - name: db1
        volumes:
          - {volume: db1-data, tag: data}
          - {volume: db1-wal, tag: wal}
      - name: router1
        boot: {flavor: m1.small, image: debian-12}
        ports:
          - {network: management, tag: mgmt}
          - {port: router1-uplink, tag: wan}

- name: Change a tag, which unplugs the volume for a moment
  rackwright.openstack.server_devices:
    cloud: mycloud
    detach: true
    servers:
      - name: db1
        volumes: [{volume: db1-wal, tag: journal}]

- name: Only read the tags
  rackwright.openstack.server_devices:
    cloud: mycloud
    servers: [{name: db1}]
  register: devices
"""

RETURN = r"""
servers:
  description: The listed servers with all their devices, read back from Nova. In check mode, as they are now.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The server's name.
      type: str
      sample: db1
    id:
      description: The server's ID. Null in check mode for one that is yet to be booted.
      type: str
      sample: 6f1b7e52-3c1d-4a8e-b0f4-92a7d5e3c410
    volumes:
      description: The C(id), C(tag), C(device) and C(delete_on_termination) of each attached volume.
      type: list
      elements: dict
      sample: [{id: 563d9048-6cf5-48ca-83e7-0faf4371551c, tag: data, device: /dev/vdb, delete_on_termination: false}]
    ports:
      description: The C(id) and C(tag) of each attached port.
      type: list
      elements: dict
      sample: [{id: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01, tag: replication}]
changes:
  description:
    - Each has the server's C(name), an C(action) of V(create), V(update) or V(detach), and C(devices).
    - A device has its title as C(device), its new C(tag), and an C(action) of V(attach), V(retag), V(detach),
      V(update) or V(restore).
    - After a failure, only the devices that were changed, each with the state in which it was left.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: db1, action: update, devices: [{device: volume db1-data, action: attach, tag: data}]}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.device_tags.cloud.api import ServerOptions, apply_devices
from ..module_utils._module import run_module


def main() -> None:
    run_module(apply_devices, ServerOptions)


if __name__ == "__main__":
    main()
