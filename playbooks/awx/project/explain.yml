---
- name: Tell which hosts take a flavor, and what rules the others out
  import_playbook: rackwright.openstack.explain  # noqa: fqcn[action-core]
