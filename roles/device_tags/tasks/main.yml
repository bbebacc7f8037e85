---
- name: Refuse a mistyped variable, and config drives that belong to no listed domain
  rackwright.openstack.role_check:
    role: device_tags
    ignore: "{{ device_tags_ignore or [] }}"

- name: Work on the host
  block:
    - name: Tag the devices
      rackwright.openstack.domain_device_tags:
        domains: "{{ device_tags_listed }}"
        uri: "{{ device_tags_uri | default(omit, true) }}"
        deployment: "{{ openstack_deployment | default(omit, true) }}"
        prune: "{{ device_tags_prune }}"
        force: "{{ device_tags_force }}"
        fw_cfg: "{{ omit if device_tags_fw_cfg in ['', none] else device_tags_fw_cfg }}"
        fw_cfg_dir: "{{ device_tags_fw_cfg_dir | default(omit, true) }}"
        ignore: "{{ device_tags_ignore or [] }}"
      become: "{{ device_tags_become }}"
      register: device_tags_result
      when: device_tags_listed != []

    # A running domain keeps its old image until it starts again, so the image describes that start.
    - name: Write the config drives
      rackwright.openstack.config_drive:
        path: "{{ _device_tags_paths[item.listed_as] }}"
        devices: "{{ item.next_devices }}"
        uuid: "{{ item.uuid }}"
        format: "{{ device_tags_config_drive_format | default(omit, true) }}"
        ignore: "{{ device_tags_ignore or [] }}"
      become: "{{ device_tags_become }}"
      loop: "{{ device_tags_result.domains | default([]) | selectattr('listed_as', 'in', _device_tags_paths) }}"
      loop_control:
        label: "{{ item.name }}"
      register: device_tags_written
  always:
    - name: Return the outcome
      ansible.builtin.set_stats:
        data: "{{ {'device_tags_outcomes': {inventory_hostname: _device_tags_outcome}} | rackwright.openstack.job_artifacts }}"
      vars:
        _device_tags_all: "{{ [device_tags_result] + device_tags_written.results | default([]) }}"
        _device_tags_outcome:
          failed: "{{ _device_tags_all | select('failed') | list | length > 0 }}"
          message: "{{ _device_tags_all | select('failed') | map(attribute='msg') | join(' ') }}"
          changes: "{{ _device_tags_all | map(attribute='changes', default=[]) | flatten }}"
          findings: "{{ _device_tags_all | map(attribute='findings', default=[]) | flatten }}"
