---
- name: Report drift and findings, and change nothing
  import_playbook: rackwright.openstack.audit  # noqa: fqcn[action-core]
