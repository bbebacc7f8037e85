---
- name: List the backups of flavors, and bring flavors back from them
  import_playbook: rackwright.openstack.restore  # noqa: fqcn[action-core]
