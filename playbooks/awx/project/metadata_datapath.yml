---
- name: Let each compute host serve metadata to its own guests
  import_playbook: rackwright.openstack.metadata_datapath  # noqa: fqcn[action-core]
