---
- name: Write and check Nova's [pci] settings for one-time-use devices
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='one_time_use') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  vars: {site_may_be_a_location: true}
  tasks:
    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: one_time_use}

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.one_time_use
        tasks_from: enable
