---
- name: Read Nova's cause, and put the file back
  rackwright.openstack.nova_pci_undo:
    undo: "{{ one_time_use_config.undo }}"
  become: "{{ one_time_use_become }}"
  register: one_time_use_undone

# Not the handler, which a host that has failed no longer runs. The last task tells of a failure of these two.
- name: Start again with the old settings  # noqa: no-handler
  when: one_time_use_undone is changed
  block:
    - name: Restart nova-compute again
      ansible.builtin.command:
        argv: "{{ omit if _one_time_use_restart is string else _one_time_use_restart }}"
        cmd: "{{ _one_time_use_restart if _one_time_use_restart is string else omit }}"
      become: "{{ one_time_use_become }}"
      changed_when: true
      failed_when: false

    - name: Wait for nova-compute
      rackwright.openstack.one_time_devices_info:
        hosts: "{{ one_time_use_config.expected.names }}"
        expected: ["{{ one_time_use_config.expected | combine({'devices': []}) }}"]
        restart_timeout: "{{ one_time_use_restart_timeout }}"
      module_defaults:
        rackwright.openstack.one_time_devices_info: "{{ _one_time_use_cloud_options | combine({'ignore': []}) }}"
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false}
      register: one_time_use_recovered
      ignore_errors: true

- name: Fail with Nova's cause
  ansible.builtin.fail:
    msg: "{{ one_time_use_undone.msg }} {{ _one_time_use_state if one_time_use_undone is changed else '' }} [service-down]"
  vars:
    _one_time_use_codes: "{{ one_time_use_recovered.findings | default([]) | map(attribute='code') | list }}"
    _one_time_use_state: >-
      {{ 'nova-compute is still down, also with the old settings: read its log now.' if 'service-down' in _one_time_use_codes
         else 'nova-compute was restarted, and whether it runs was not seen: look now.'
           if one_time_use_recovered is failed or 'not-audited' in _one_time_use_codes or one_time_use_restart_timeout | int < 1
         else 'nova-compute runs again.' }}
  register: one_time_use_refused
