---
- name: Converge a made-up guest, with answers as a survey gives them
  ansible.builtin.import_playbook: rackwright.openstack.guest_roles
  vars:
    ansible_python_interpreter: "{{ lookup('env', 'HOST_PYTHON', default=undef()) }}"
    guest_device_roles_group: localhost
    guest_device_roles_root: "{{ lookup('env', 'GUEST_ROOT', default=undef()) }}"
    guest_device_roles_sources: "{{ guest_device_roles_root }}/meta_data.json"
    guest_device_roles_required: db,wan
    guest_device_roles_ignore: ""
    guest_device_roles_timeout: "5"
    guest_device_roles_become: "false"
