---
- name: Refuse a mistyped variable
  rackwright.openstack.role_check:
    role: guest_device_roles
    ignore: "{{ guest_device_roles_ignore or [] }}"

- name: Work in the guest
  block:
    - name: Name the tagged devices
      rackwright.openstack.guest_device_roles:
        state: "{{ guest_device_roles_state }}"
        sources: "{{ guest_device_roles_sources }}"
        nic_names: "{{ guest_device_roles_nic_names }}"
        required: "{{ guest_device_roles_required or [] }}"  # a survey's empty answer is ""
        timeout: "{{ guest_device_roles_timeout }}"
        ignore: "{{ guest_device_roles_ignore or [] }}"
        python: "{{ guest_device_roles_python | default(omit, true) }}"
        root: "{{ guest_device_roles_root }}"
      become: "{{ guest_device_roles_become | bool }}"
      register: guest_device_roles_result
  always:
    - name: Return the outcome
      ansible.builtin.set_stats:
        data: >-
          {{ {'guest_device_roles_outcomes': {inventory_hostname: _guest_device_roles_outcome} }
             | rackwright.openstack.job_artifacts }}
      vars:
        _guest_device_roles_outcome:
          failed: "{{ guest_device_roles_result is failed }}"
          message: "{{ guest_device_roles_result.msg | default('') }}"
          roles: "{{ guest_device_roles_result.ansible_facts.device_roles | default({}) }}"
          findings: "{{ guest_device_roles_result.findings | default([]) }}"
