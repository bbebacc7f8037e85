---
# Kept on localhost, because a host's own facts do not reach the later batches, which find much of the same again.
- name: Add the findings to those of the run  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_found: "{{ (hostvars.localhost.one_time_use_found | default([]) + _one_time_use_new_findings) | unique }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true

- name: Return the findings  # noqa: run-once[task]
  ansible.builtin.set_stats:
    data: "{{ {'one_time_use_findings': hostvars.localhost.one_time_use_found} | rackwright.openstack.job_artifacts }}"
    aggregate: false
  run_once: true
