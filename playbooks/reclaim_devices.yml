---
- name: Clean burned one-time-use devices, and release those that are proved clean
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='one_time_use') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tasks:
    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: one_time_use}

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.one_time_use
        tasks_from: reclaim
