---
- name: Tag the devices of libvirt domains
  import_playbook: rackwright.openstack.tag_devices  # noqa: fqcn[action-core]
