---
- name: Write Nova's [pci] settings
  ansible.builtin.include_tasks: enable.yml
  when: _one_time_use_has_spec | bool

- name: Reclaim the devices
  ansible.builtin.import_tasks: reclaim.yml
  vars:
    # In check mode Nova has not been restarted, so it cannot list the new devices yet.
    _one_time_use_restart_pending: >-
      {{ ansible_check_mode and one_time_use_config | default({}) is changed and _one_time_use_restart | length > 0 }}
