---
- name: Name the disks and NICs of guests by their role tags
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='guest_device_roles') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  vars: {site_may_be_a_location: true}
  tasks:
    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: guest_device_roles}

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.guest_device_roles

    - name: Show the device of each role
      ansible.builtin.debug:
        msg:
          disks: "{{ ansible_facts.device_roles.disks.values() | list | items2dict('path', 'device') }}"
          nics: "{{ dict(ansible_facts.device_roles.nics | zip(interfaces)) }}"
      vars:
        interfaces: "{{ ansible_facts.device_roles.nics.values() | map(attribute='interface') }}"
      when: guest_device_roles_state == 'present'
