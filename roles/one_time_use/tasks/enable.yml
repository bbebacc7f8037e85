---
- name: Learn which devices are not clean
  module_defaults:
    group/rackwright.openstack.openstack: >-
      {{ _one_time_use_cloud_options | combine({'ignore': _one_time_use_ignore | difference(['unreadable-device'])}) }}
  block:
    - name: Find the host's name in Placement
      ansible.builtin.import_tasks: name.yml

    - name: Survey
      ansible.builtin.import_tasks: survey.yml

- name: Work on the host
  block:
    - name: Check and write the device_spec
      rackwright.openstack.nova_pci_config:
        path: "{{ one_time_use_nova_conf }}"
        device_spec: "{{ one_time_use_device_spec if query('varnames', '^one_time_use_device_spec$') else omit }}"
        # A survey with a gap proves nothing, and without one the module refuses any change that narrows an entry.
        devices: "{{ omit if 'unreadable-device' in one_time_use_survey.findings | map(attribute='code') else one_time_use_survey.devices }}"
        force: "{{ one_time_use_force }}"
        root: "{{ one_time_use_root }}"
        ignore: "{{ _one_time_use_ignore }}"
      become: "{{ one_time_use_become }}"
      register: one_time_use_config
      notify: Nova's [pci] settings changed
  always:
    - name: Return the outcome
      ansible.builtin.set_stats:
        data: "{{ {'one_time_use_settings': {inventory_hostname: _one_time_use_outcome}} | rackwright.openstack.job_artifacts }}"
      vars:
        _one_time_use_outcome:
          changed: "{{ one_time_use_config is changed }}"
          failed: "{{ one_time_use_config is failed }}"
          message: "{{ one_time_use_config.msg | default('') }}"
          findings: "{{ one_time_use_config.findings | default([]) }}"
