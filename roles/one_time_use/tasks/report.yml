---
- name: Report
  vars:
    results: "{{ one_time_use_results + [one_time_use_cleaned, one_time_use_released] }}"
    findings: "{{ results | map(attribute='findings', default=[]) | flatten | unique }}"
    cleanings: "{{ one_time_use_cleaned.cleanings | default([]) }}"
    failures: "{{ results | select('failed') | map(attribute='msg') | unique }}"
  block:
    - name: Show the host's devices
      ansible.builtin.debug:
        msg: "{{ text | rackwright.openstack.readable }}"
      vars:
        text: |-
          {{ one_time_use_survey.devices | rackwright.openstack.devices_report(cleanings=cleanings) }}
          {{ findings | rackwright.openstack.findings_report }}

    - name: Return the records
      ansible.builtin.set_stats:
        data:
          one_time_use_cleanings: "{{ cleanings }}"
          one_time_use_findings: "{{ findings }}"

    - name: Fail if a device could not be handled
      ansible.builtin.fail:
        msg: "{{ failures | join('\n') }}"
      when: failures | length > 0
