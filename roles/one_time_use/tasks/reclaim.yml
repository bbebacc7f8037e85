---
- name: Check the variables
  ansible.builtin.import_tasks: check.yml

# The controller and the hosts alternate. Errors are ignored along the way, so that one device does not stop the others.
- name: Reclaim the devices
  module_defaults:
    rackwright.openstack.one_time_host:
      profiles: "{{ one_time_use_profiles }}"
      erase: "{{ one_time_use_erase }}"
      adopt: "{{ one_time_use_adopt }}"
      hold: "{{ one_time_use_hold }}"
      hold_aggregates: "{{ one_time_use_hold_aggregates }}"
      keep_holds: "{{ one_time_use_keep_holds }}"
      end_holds: "{{ one_time_use_end_holds or [] }}"
      host: "{{ one_time_use_host }}"
      records_dir: "{{ one_time_use_records_dir }}"
      root: "{{ one_time_use_root }}"
      deployment: "{{ openstack_deployment | default(none) }}"
      concurrency: "{{ one_time_use_concurrency }}"
      ignore: "{{ one_time_use_ignore }}"
  block:
    - name: Guard the whole pool, also the devices of hosts that cannot be reached  # noqa: run-once[task]
      rackwright.openstack.one_time_pool:
      # Not on the block, where each host would work it out, and so look at every other.
      module_defaults: &pool
        rackwright.openstack.one_time_pool: "{{ _one_time_use_cloud_options | combine(_one_time_use_pool_options) }}"
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false}  # the keyword would lose to a variable of the group all
      run_once: true
      register: one_time_use_pool

    - name: Show the pool  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ one_time_use_pool.text | rackwright.openstack.readable }}"
      run_once: true

    - name: Return what was found, even if no host can be reached
      ansible.builtin.import_tasks: findings.yml
      vars:
        _one_time_use_new_findings: "{{ one_time_use_pool.findings }}"

    - name: Compare the pool with the host's settings and records
      rackwright.openstack.one_time_host:
        pool: "{{ one_time_use_pool.pool }}"
        compare: "{{ not _one_time_use_restart_pending | default(false) | bool }}"
        device_spec: "{{ one_time_use_device_spec if _one_time_use_has_spec | bool else omit }}"
        nova_conf: "{{ one_time_use_nova_conf }}"
        config_files: "{{ one_time_use_config_files or [] }}"
        retire: "{{ one_time_use_retire }}"
        host_of_all: "{{ _one_time_use_host_of_all }}"
      become: "{{ one_time_use_become }}"
      register: one_time_use_seen
      ignore_errors: true

    - name: Burn the doubtful devices before any long cleaning, and scan again  # noqa: run-once[task]
      rackwright.openstack.one_time_pool: &requested
        requests: "{{ _one_time_use_requests }}"
      module_defaults: *pool
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false, _one_time_use_step: one_time_use_seen}
      run_once: true
      register: one_time_use_burned
      ignore_errors: true
      when: _one_time_use_requests != []

    - name: Clean the burned devices
      rackwright.openstack.one_time_host:
        pool: "{{ one_time_use_burned.pool }}"
        compare: false
        clean: true
      become: "{{ one_time_use_become }}"
      register: one_time_use_cleaned
      ignore_errors: true
      when: one_time_use_seen.request | default({}) != {} and one_time_use_burned.pool is defined

    - name: Return the records, whatever fails later  # noqa: run-once[task]
      ansible.builtin.set_stats:
        data: "{{ {'one_time_use_cleanings': _one_time_use_cleanings | flatten} | rackwright.openstack.job_artifacts }}"
      vars:
        _one_time_use_cleanings: >-
          {{ ansible_play_batch | map('extract', hostvars) | rejectattr('one_time_use_outcome.report', 'defined')
             | map(attribute='one_time_use_cleaned.cleanings', default=[]) }}
      run_once: true

    - name: Release those that are proved clean  # noqa: run-once[task]
      rackwright.openstack.one_time_pool: *requested
      module_defaults: *pool
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false, _one_time_use_step: one_time_use_cleaned}
      run_once: true
      register: one_time_use_released
      ignore_errors: true
      when: _one_time_use_requests != []

    - name: Record the releases on the host
      rackwright.openstack.one_time_host:
        pool: "{{ one_time_use_released.pool }}"
        compare: false
      become: "{{ one_time_use_become }}"
      register: one_time_use_recorded
      ignore_errors: true
      when: one_time_use_cleaned.request | default({}) != {} and one_time_use_released.pool is defined and not ansible_check_mode

    - name: Burn any that changed hands in between  # noqa: run-once[task]
      rackwright.openstack.one_time_pool: *requested
      module_defaults: *pool
      delegate_to: "{{ one_time_use_controller }}"
      vars: {ansible_become: false, _one_time_use_step: one_time_use_recorded}
      run_once: true
      register: one_time_use_reburned
      ignore_errors: true
      when: _one_time_use_requests | selectattr('inventories') | list != []

- name: Choose the host that answers for the whole pool  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_first_host: "{{ inventory_hostname }}"
  run_once: true

- name: Return the findings of all hosts
  ansible.builtin.import_tasks: findings.yml
  vars:
    _one_time_use_new_findings: >-
      {{ ([one_time_use_burned, one_time_use_released, one_time_use_reburned]
          + ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_seen', default={}) | list
          + ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_cleaned', default={}) | list
          + ansible_play_batch | map('extract', hostvars) | map(attribute='one_time_use_recorded', default={}) | list)
         | map(attribute='findings', default=[]) | flatten }}

- name: Show the host's devices, and fail if one could not be handled
  rackwright.openstack.one_time_report:
    results: ["{{ one_time_use_seen }}", "{{ one_time_use_cleaned }}", "{{ one_time_use_recorded }}"]
    scans: ["{{ one_time_use_pool }}", "{{ one_time_use_burned }}", "{{ one_time_use_released }}", "{{ one_time_use_reburned }}"]
    answers_for_pool: "{{ inventory_hostname == one_time_use_first_host }}"
  register: one_time_use_outcome
