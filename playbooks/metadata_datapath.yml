---
- name: Let each compute host serve metadata to its own guests
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='metadata_datapath') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  vars: {site_may_be_a_location: true}
  tasks:
    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: metadata_datapath}

    - name: Name a host that is left alone
      ansible.builtin.debug:
        msg: Neither the site nor the inventory describes this host's datapath, so it stays as it is.
      when: site_host.left_alone

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.metadata_datapath
      when: not site_host.left_alone
