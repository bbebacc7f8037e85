---
- name: Look for the reconciler's unit
  ansible.builtin.stat:
    path: "{{ metadata_datapath_unit_dir }}/{{ _metadata_datapath_unit }}"
  register: metadata_datapath_unit

- name: Stop the reconciler
  ansible.builtin.systemd_service:
    name: "{{ _metadata_datapath_unit }}"
    state: stopped
  when: metadata_datapath_unit.stat.exists and metadata_datapath_start | bool

- name: Remove the reconciler and its unit
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - "{{ _metadata_datapath_link }}"
    - "{{ metadata_datapath_unit_dir }}/{{ _metadata_datapath_unit }}"
    - "{{ metadata_datapath_program }}"

- name: Let systemd forget the unit
  ansible.builtin.systemd_service:
    daemon_reload: true
  when: metadata_datapath_unit.stat.exists and metadata_datapath_start | bool
