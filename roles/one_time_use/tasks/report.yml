---
- name: Report
  vars:
    # The first host that is still there answers for the pool, so that its findings are shown once.
    _one_time_use_shared: >-
      {{ [{'findings': one_time_use_pool.findings}, one_time_use_guarded]
         if inventory_hostname == ansible_play_batch[0] else [] }}
    _one_time_use_all: "{{ _one_time_use_shared + one_time_use_results + [one_time_use_cleaned, one_time_use_released] }}"
    _one_time_use_findings: "{{ _one_time_use_all | map(attribute='findings', default=[]) | flatten | unique }}"
    _one_time_use_cleanings: "{{ one_time_use_cleaned.cleanings | default([]) }}"
    _one_time_use_failures: >-
      {{ _one_time_use_bad_holds + _one_time_use_all | select('failed') | map(attribute='msg') | unique }}
  block:
    - name: Show the host's devices
      ansible.builtin.debug:
        msg: "{{ _one_time_use_text | rackwright.openstack.readable }}"
      vars:
        _one_time_use_text: |-
          {{ one_time_use_survey.devices | rackwright.openstack.devices_report(cleanings=_one_time_use_cleanings) }}
          {{ _one_time_use_findings | rackwright.openstack.findings_report }}

    - name: Keep the host's findings
      ansible.builtin.set_fact:
        one_time_use_host_findings: "{{ _one_time_use_findings }}"

    - name: Return those of all hosts
      ansible.builtin.import_tasks: findings.yml
      vars:
        _one_time_use_new_findings: >-
          {{ ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_host_findings', default=[]) | flatten }}

    - name: Fail if a device could not be handled
      ansible.builtin.fail:
        msg: "{{ _one_time_use_failures | join('\n') }}"
      when: _one_time_use_failures | length > 0
