---
- name: Converge
  ansible.builtin.import_playbook: rackwright.openstack.metadata_datapath
