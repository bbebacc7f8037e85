---
- name: Restart nova-compute
  ansible.builtin.command:
    argv: "{{ omit if one_time_use_restart_command is string else one_time_use_restart_command }}"
    cmd: "{{ one_time_use_restart_command if one_time_use_restart_command is string else omit }}"
  become: "{{ one_time_use_become }}"
  register: one_time_use_restart
  changed_when: true
  when: one_time_use_restart_command | length > 0
  listen: Nova's [pci] settings changed

- name: Ask for a restart
  ansible.builtin.debug:
    msg: >-
      {{ one_time_use_nova_conf }} has changed, and the devices that it newly marks are not yet protected.
      Restart nova-compute, or set one_time_use_restart_command.
  when: one_time_use_restart_command | length == 0
  listen: Nova's [pci] settings changed
