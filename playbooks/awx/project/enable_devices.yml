---
- name: Write Nova's [pci] settings for one-time-use devices
  import_playbook: rackwright.openstack.enable_devices  # noqa: fqcn[action-core]
