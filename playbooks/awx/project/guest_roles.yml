---
- name: Name the disks and NICs of guests by their tags
  import_playbook: rackwright.openstack.guest_roles  # noqa: fqcn[action-core]
