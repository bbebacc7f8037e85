---
# Not the inventory's name: an entry that points at the wrong machine would have the wrong device erased.
- name: Ask the host for its name
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", platform]
  when: not one_time_use_host

- name: Keep the name
  ansible.builtin.set_fact:
    one_time_use_names: "{{ _one_time_use_names }}"

# Under serial, the hosts of later batches have only what the inventory or the command line says.
- name: List the names of all hosts  # noqa: run-once[task]
  ansible.builtin.set_fact:
    one_time_use_taken_names: >-
      {% for host in ansible_play_hosts_all | map('extract', hostvars) %}
      {{ host.one_time_use_names | default([host.one_time_use_host | default('')]) | join(' ') | lower }}
      {% endfor %}
  run_once: true

# Each would erase its own device at that address, and the one that was meant would be released uncleaned.
- name: Refuse a name that another host has too
  ansible.builtin.fail:
    msg: >-
      More than one host of this play goes by {{ one_time_use_host }}, so the devices of this one are left alone.
      Give each host its own one_time_use_host.
  when:
    - one_time_use_host | default('', true) | length > 0
    - one_time_use_taken_names | split | select('eq', one_time_use_host | lower | trim) | list | length > 1

# A slice does not see the other hosts. Localhost has the variables that are given to all of them.
- name: Refuse a name that an AWX job gives to every host
  ansible.builtin.fail:
    msg: >-
      one_time_use_host={{ one_time_use_host }} is set for the whole job or inventory, so the devices of this host
      are left alone. Set it in each host's own variables.
  when:
    - awx_job_id is defined and inventory_hostname != 'localhost'
    - one_time_use_host | default('', true) | length > 0
    - one_time_use_host == hostvars.localhost.one_time_use_host | default('')
