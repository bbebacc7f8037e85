---
- name: Write Nova's [pci] settings
  ansible.builtin.import_tasks: enable.yml
  when: query('varnames', '^one_time_use_device_spec$') | length > 0

# A host that fails runs no handlers, and the next run would find nothing to change.
- name: Restart before a device can fail the host  # noqa: no-handler
  ansible.builtin.meta: flush_handlers
  when: one_time_use_config | default({}) is changed

- name: Reclaim the devices
  ansible.builtin.import_tasks: reclaim.yml
