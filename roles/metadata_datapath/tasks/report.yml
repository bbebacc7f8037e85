---
# A server that starts just now is drift for a moment, and a new reconciler takes a moment to come up.
- name: Read the health of the datapath
  rackwright.openstack.metadata_datapath_info:
    state_dir: "{{ metadata_datapath_state_dir }}"
    ignore: "{{ [] if metadata_datapath_start | bool else ['no-reconciler'] }}"
  register: metadata_datapath_checked
  until: metadata_datapath_checked.findings | selectattr('code', 'in', ['datapath-drift', 'no-reconciler']) | list | length == 0
  retries: 5
  delay: 1
  failed_when: metadata_datapath_checked.healthy is not defined
  ignore_errors: true  # noqa: ignore-errors - the findings say more than the retries that ran out
  when: not ansible_check_mode

- name: Report
  vars:
    _metadata_datapath_latest: "{{ metadata_datapath_converged if ansible_check_mode else metadata_datapath_checked }}"
    _metadata_datapath_findings: >-
      {{ metadata_datapath_bound.findings | default([]) | rejectattr('code', 'eq', 'unknown-resource') | list
         + _metadata_datapath_latest.findings }}
    _metadata_datapath_failures: >-
      {{ _metadata_datapath_findings
         | selectattr('severity', 'eq', 'error') | map(attribute='message') | list
         + _metadata_datapath_findings | selectattr('code', 'eq', 'no-reconciler') | map(attribute='message') | list
         + ([] if _metadata_datapath_latest.ports is defined else [_metadata_datapath_latest.msg]) }}
  block:
    - name: Return the health
      ansible.builtin.set_stats:
        data: >-
          {{ {'metadata_datapath_health': {inventory_hostname: _metadata_datapath_health} }
             | rackwright.openstack.job_artifacts }}
      vars:
        # One expression, or the number would be text before ansible-core 2.19.
        _metadata_datapath_health: >-
          {{ {'healthy': _metadata_datapath_failures | length == 0,
              'served': _metadata_datapath_latest.ports | default([]) | length,
              'findings': _metadata_datapath_findings} }}

    - name: Fail if a port or the service does not work
      ansible.builtin.fail:
        msg: "{{ _metadata_datapath_failures | join('\n') }}"
      when: _metadata_datapath_failures | length > 0
