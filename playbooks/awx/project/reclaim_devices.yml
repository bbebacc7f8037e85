---
- name: Clean burned one-time-use devices, and release them
  import_playbook: rackwright.openstack.reclaim_devices  # noqa: fqcn[action-core]
