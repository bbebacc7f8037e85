---
argument_specs:
  main:
    short_description: Name the disks and NICs of a guest by their role tags
    description:
      - Runs M(rackwright.openstack.guest_device_roles), which sets the fact C(device_roles), and registers its result
        as C(guest_device_roles_result).
      - It returns C(guest_device_roles_outcomes), by host, with C(set_stats).
    author: The rackwright.openstack developers
    options:
      guest_device_roles_state:
        description: V(installed) only prepares an image. V(absent) takes every name and file away.
        type: str
        choices: [present, installed, absent]
        default: present
      guest_device_roles_sources:
        description: Where to read the document, in order. Each is one of the default three, a URL or a path.
        type: list
        elements: str
        default: [metadata, config_drive, fw_cfg]
      guest_device_roles_nic_names:
        description: Whether a NIC gets a second name, a new main name, or none.
        type: str
        choices: [alternative, rename, none]
        default: alternative
      guest_device_roles_required:
        description: Tags that must be resolved.
        type: list
        elements: str
        default: []
      guest_device_roles_timeout:
        description: How many seconds a request for the document may take.
        type: int
        default: 10
      guest_device_roles_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      guest_device_roles_python:
        description: The interpreter for the boot-time program. If unset, the one that Ansible uses in the guest.
        type: str
      guest_device_roles_root:
        description: The folder of a mounted image.
        type: path
        default: /
      guest_device_roles_become:
        description: Whether to become root.
        type: bool
        default: true
