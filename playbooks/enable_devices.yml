---
- name: Write and check Nova's [pci] settings for one-time-use devices
  hosts: "{{ one_time_use_group | default('compute', true) }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  tasks:
    - name: Take the cloud that the other playbooks take
      ansible.builtin.set_fact:
        one_time_use_cloud: "{{ cloud }}"
      when: cloud | default('', true) | length > 0

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.one_time_use
        tasks_from: enable
