---
- name: Let each compute host serve metadata to its own guests
  hosts: "{{ metadata_datapath_group | default('compute', true) }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  tasks:
    - name: Take the cloud that the other playbooks take
      ansible.builtin.set_fact:
        metadata_datapath_cloud: "{{ cloud }}"
      when: cloud | default('', true) | length > 0

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.metadata_datapath
