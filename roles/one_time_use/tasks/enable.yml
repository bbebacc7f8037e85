---
# Not an import: if the first host skipped the role, what runs once would be skipped for all.
- name: Scan the pool
  ansible.builtin.include_tasks: scan.yml

- name: Work on the host
  block:
    - name: Check the host's files
      block:
        - name: Check and write the device_spec
          rackwright.openstack.nova_pci_config:
            path: "{{ one_time_use_nova_conf }}"
            config_files: "{{ one_time_use_config_files or [] }}"
            device_spec: "{{ one_time_use_device_spec if _one_time_use_has_spec | bool else omit }}"
            pool: "{{ one_time_use_pool.pool }}"
            host: "{{ one_time_use_host }}"
            force: "{{ one_time_use_force }}"
            root: "{{ one_time_use_root }}"
            deployment: "{{ openstack_deployment | default(omit) }}"
            release: "{{ openstack_release | default(omit) }}"
            ignore: "{{ [one_time_use_ignore, 'not-deployed'] | flatten }}"  # the override's task says that
          become: "{{ one_time_use_become }}"
          register: one_time_use_config
          notify: Nova's [pci] settings changed
      always:
        - name: Leave the verdict for the hosts that may share the override
          ansible.builtin.set_fact:
            one_time_use_verdict:
              checked: "{{ one_time_use_config.checked }}"
              name: "{{ one_time_use_override_name or inventory_hostname }}"
              override_dir: "{{ one_time_use_override_dir }}"
          when: _one_time_use_is_owned | bool

    - name: Write the deployment tool's override
      ansible.builtin.include_tasks: override.yml
      when: _one_time_use_is_owned | bool and _one_time_use_has_spec | bool

    - name: See Nova take the change
      block:
        - name: Restart now  # noqa: no-handler
          ansible.builtin.meta: flush_handlers
          when: one_time_use_config | default({}) is changed

        - name: Name the devices that Nova does not burn yet
          ansible.builtin.debug:
            msg: >-
              These devices are not yet protected, and can pass from one tenant to the next uncleaned:
              {{ one_time_use_config.unprotected | join(', ') }}. Restart nova-compute, which needs OpenStack 2025.2 for this.
              {{ one_time_use_config.restart_command | join(' ') }}
          when: _one_time_use_restart | length == 0 and one_time_use_config.unprotected != []

        # Also with no change: a run may have ended between the write and the restart.
        - name: Wait for nova-compute and its providers
          rackwright.openstack.one_time_devices_info:
            hosts: "{{ one_time_use_config.expected.names }}"
            expected: ["{{ one_time_use_config.expected }}"]
            restart_timeout: "{{ one_time_use_restart_timeout if one_time_use_config is changed else 0 }}"
          module_defaults:
            rackwright.openstack.one_time_devices_info: "{{ _one_time_use_cloud_options }}"
          delegate_to: "{{ one_time_use_controller }}"
          vars: {ansible_become: false}
          register: one_time_use_restarted
          when:
            - _one_time_use_restart | length > 0 or _one_time_use_is_owned | bool
            - one_time_use_config is changed or one_time_use_config.unprotected != []
      always:
        - name: Go back if nova-compute has not come back
          ansible.builtin.include_tasks: undo.yml
          when:
            - one_time_use_config.undo is defined
            - one_time_use_restart | default({}) is failed
              or 'service-down' in one_time_use_restarted.findings | default([]) | map(attribute='code')
  always:
    - name: Return the outcome
      ansible.builtin.set_stats:
        data: "{{ {'one_time_use_settings': {inventory_hostname: _one_time_use_outcome}} | rackwright.openstack.job_artifacts }}"
      vars:
        _one_time_use_steps:
          - "{{ one_time_use_config }}"
          - "{{ one_time_use_override | default({}) }}"
          - "{{ one_time_use_deployed | default({}) }}"
          - "{{ one_time_use_restart | default({}) }}"
          - "{{ one_time_use_restarted | default({}) }}"
          - "{{ one_time_use_undone | default({}) }}"
          - "{{ one_time_use_refused | default({}) }}"
        _one_time_use_outcome:
          changed: >-
            {{ one_time_use_config is changed and one_time_use_undone | default({}) is not changed
               or one_time_use_override | default({}) is changed }}
          failed: "{{ _one_time_use_steps | select('failed') | list != [] }}"
          message: "{{ _one_time_use_steps | select('failed') | map(attribute='msg') | join(' ') }}"
          findings: "{{ _one_time_use_steps | map(attribute='findings', default=[]) | flatten }}"
          unprotected: "{{ [] if _one_time_use_restart | length > 0 else one_time_use_config.unprotected | default([]) }}"
