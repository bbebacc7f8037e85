---
- name: Check the variables
  ansible.builtin.import_tasks: check.yml

- name: Ask the host for its name
  rackwright.openstack.one_time_host:
    host: "{{ one_time_use_host }}"
    host_of_all: "{{ _one_time_use_host_of_all }}"
    root: "{{ one_time_use_root }}"
    ignore: [not-audited]
  register: one_time_use_seen

- name: Learn the release, and which devices are not clean  # noqa: run-once[task]
  rackwright.openstack.one_time_pool:
    burn: false
    detect_release: true
    hold: >-
      {{ [one_time_use_hold, ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_hold', default=[]) | list]
         | flatten }}
    hold_aggregates: >-
      {{ [one_time_use_hold_aggregates,
          ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_hold_aggregates', default=[]) | list]
         | flatten }}
  module_defaults:
    rackwright.openstack.one_time_pool: "{{ _one_time_use_cloud_options | combine(_one_time_use_pool_options) }}"
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}  # the keyword would lose to a variable of the group all
  run_once: true
  register: one_time_use_pool
