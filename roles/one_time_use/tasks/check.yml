---
- name: Choose the cloud  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_scanned_cloud: "{{ lookup('rackwright.openstack.role_connection', 'one_time_use', label=true) }}"
  run_once: true

- name: Refuse a mistyped variable, and a host of another cloud
  rackwright.openstack.role_check:
    role: one_time_use
    cloud_of_run: "{{ one_time_use_scanned_cloud }}"
    ignore: "{{ one_time_use_ignore }}"
  register: one_time_use_outcome  # drops the report of an earlier pass
