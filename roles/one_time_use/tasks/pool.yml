---
- name: Survey every device  # noqa: run-once[task]
  rackwright.openstack.one_time_devices_info:
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}
  run_once: true
  register: one_time_use_pool
  failed_when: one_time_use_pool.devices is not defined

- name: Burn those that are exposed or on hold  # noqa: run-once[task]
  rackwright.openstack.placement_reserved:
    inventories: "{{ one_time_use_pool.burn }}"
    conflicts: warn
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}
  run_once: true
  register: one_time_use_guarded
  ignore_errors: true
  when: one_time_use_pool.burn | length > 0

- name: Show the pool as it was found  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: "{{ one_time_use_pool.devices | rackwright.openstack.devices_report | rackwright.openstack.readable }}"
  run_once: true

- name: Return what was found, even if no host can be reached
  ansible.builtin.import_tasks: findings.yml
  vars:
    _one_time_use_new_findings: "{{ one_time_use_pool.findings + one_time_use_guarded.findings | default([]) }}"

- name: Start the list of results
  ansible.builtin.set_fact:
    one_time_use_results: []
