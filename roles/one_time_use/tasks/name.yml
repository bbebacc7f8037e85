---
# Not the inventory's name: an entry that points at the wrong machine would have the wrong device erased.
- name: Ask the host for its name
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", platform]
  when: not one_time_use_host
