---
- name: Restart nova-compute
  ansible.builtin.command:
    argv: "{{ one_time_use_restart_command }}"
  become: "{{ one_time_use_become }}"
  changed_when: true
  when: one_time_use_restart_command | length > 0
  listen: Nova's [pci] settings changed

- name: Ask for a restart
  ansible.builtin.debug:
    msg: "{{ one_time_use_nova_conf }} has changed. Restart nova-compute, or set one_time_use_restart_command."
  when: one_time_use_restart_command | length == 0
  listen: Nova's [pci] settings changed
