---
- name: Tag the devices of libvirt domains
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='device_tags') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  vars: {site_may_be_a_location: true}
  tasks:
    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: device_tags}

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.device_tags
