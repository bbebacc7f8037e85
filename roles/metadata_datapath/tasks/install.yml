---
- name: Install the reconciler
  rackwright.openstack.host_program:
    name: metadata-reconciler
    dest: "{{ metadata_datapath_program }}"
  register: metadata_datapath_installed

- name: Make the folder of the enabled units
  ansible.builtin.file:
    path: "{{ _metadata_datapath_link | dirname }}"
    state: directory
    mode: "0755"

- name: Install its unit
  ansible.builtin.template:
    src: reconciler.service.j2
    dest: "{{ metadata_datapath_unit_dir }}/{{ _metadata_datapath_unit }}"
    mode: "0644"
  register: metadata_datapath_unit

- name: Enable the unit
  ansible.builtin.file:
    src: "{{ metadata_datapath_unit_dir }}/{{ _metadata_datapath_unit }}"
    dest: "{{ _metadata_datapath_link }}"
    state: link
    follow: false
    force: true  # in check mode the unit may not be there

# Not a handler, which a bad port would keep from running.
- name: Start the reconciler
  ansible.builtin.systemd_service:
    name: "{{ _metadata_datapath_unit }}"
    daemon_reload: "{{ metadata_datapath_unit is changed }}"
    state: "{{ 'restarted' if metadata_datapath_installed is changed or metadata_datapath_unit is changed else 'started' }}"
  when:
    - metadata_datapath_start | bool
    - not (ansible_check_mode and metadata_datapath_unit is changed)
