---
- name: Write Nova's [pci] settings
  ansible.builtin.import_tasks: enable.yml
  when: query('varnames', '^one_time_use_device_spec$') | length > 0

- name: Reclaim the devices
  ansible.builtin.import_tasks: reclaim.yml
