---
# Also those of earlier batches, and of hosts that have failed their check: EDPM gives them all the same file.
- name: Collect the hosts' verdicts  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_verdicts: >-
      {{ ansible_play_hosts_all | map('extract', hostvars) | map(attribute='one_time_use_verdict', default={}) | select | list }}
  run_once: true

- name: Write the override on the controller
  rackwright.openstack.nova_pci_override:
    deployment: "{{ openstack_deployment }}"
    device_spec: "{{ one_time_use_device_spec }}"
    path: "{{ one_time_use_nova_conf }}"
    checked: "{{ one_time_use_verdict.checked }}"
    name: "{{ one_time_use_verdict.name }}"
    override_dir: "{{ one_time_use_override_dir or omit }}"
    peers: "{{ one_time_use_verdicts }}"
    pool: "{{ one_time_use_pool.pool }}"
    force: "{{ one_time_use_force }}"
    ignore: "{{ one_time_use_ignore }}"
  delegate_to: "{{ one_time_use_controller }}"
  vars: {ansible_become: false}
  register: one_time_use_override

- name: Fail until the tool has deployed it
  ansible.builtin.fail:
    msg: "{{ _one_time_use_errors | map(attribute='message') | join(' ') }} [not-deployed]"
  vars:
    _one_time_use_errors: "{{ one_time_use_override.findings | selectattr('severity', 'eq', 'error') | list }}"
  register: one_time_use_deployed
  when: _one_time_use_errors != []
