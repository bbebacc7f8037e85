---
- name: Restart nova-compute
  ansible.builtin.command:
    argv: "{{ omit if _one_time_use_restart is string else _one_time_use_restart }}"
    cmd: "{{ _one_time_use_restart if _one_time_use_restart is string else omit }}"
  become: "{{ one_time_use_become }}"
  register: one_time_use_restart
  changed_when: true
  when: _one_time_use_restart | length > 0
  listen: Nova's [pci] settings changed

- name: Restart nova-compute (not in check mode)
  ansible.builtin.debug:
    msg: A real run would restart nova-compute.
  changed_when: true
  when: ansible_check_mode and _one_time_use_restart | length > 0
  listen: Nova's [pci] settings changed

- name: Ask for a restart
  ansible.builtin.debug:
    msg: >-
      {{ one_time_use_config.path }} has changed, and the devices that it newly marks are not yet protected.
      Restart nova-compute, or set one_time_use_restart_command.
  when: _one_time_use_restart | length == 0
  listen: Nova's [pci] settings changed
