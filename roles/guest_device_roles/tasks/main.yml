---
- name: Name the tagged devices
  rackwright.openstack.guest_device_roles:
    state: "{{ guest_device_roles_state }}"
    sources: "{{ guest_device_roles_sources }}"
    nic_names: "{{ guest_device_roles_nic_names }}"
    required: "{{ guest_device_roles_required or [] }}"  # a survey's empty answer is ""
    timeout: "{{ guest_device_roles_timeout }}"
    ignore: "{{ guest_device_roles_ignore or [] }}"
    python: "{{ guest_device_roles_python | default(omit) }}"
    root: "{{ guest_device_roles_root }}"
  become: "{{ guest_device_roles_become | bool }}"
  register: guest_device_roles_result
