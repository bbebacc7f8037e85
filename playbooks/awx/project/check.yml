---
- name: Check a site without a cloud
  import_playbook: rackwright.openstack.check  # noqa: fqcn[action-core]
