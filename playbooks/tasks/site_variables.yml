---
# Sets a role's variables from the file site_file, and registers them in site_host. Needs vars/site.yml.
# Without site_as_a_whole only that file counts, so that a mistake in a flavor does not stop the guarding of devices.
- name: Check the site, if --limit or a job slice has left out localhost  # noqa: run-once[task]
  rackwright.openstack.site_check:
  module_defaults:
    rackwright.openstack.site_check: "{{ site_check_options }}"
  run_once: true
  when: site_as_a_whole | default(false) and hostvars.localhost.checked_site is not defined

- name: Read the host's settings from the site
  rackwright.openstack.site_variables:
    path: "{{ site_folder }}"
    file: "{{ site_file }}"
    host: "{{ inventory_hostname }}"
    groups: "{{ group_names }}"
    inherited:
      one_time_use_hold: "{{ one_time_use_hold | default([]) }}"
      one_time_use_hold_aggregates: "{{ one_time_use_hold_aggregates | default([]) }}"
      one_time_use_keep_holds: "{{ one_time_use_keep_holds | default(false) }}"
      metadata_datapath_options: "{{ site_options | from_yaml if site_options is string else site_options }}"
    ignore: "{{ site_ignore | default([], true) }}"
  vars:
    site_options: "{{ metadata_datapath_options | default({}, true) if site_file == 'metadata_datapath' else {} }}"
  register: site_host

- name: Set them  # noqa: var-naming[no-jinja]
  ansible.builtin.set_fact:
    "{{ item }}": "{{ site_host.variables[item] }}"
  loop: "{{ site_host.variables | list }}"
  no_log: true

# Nothing outranks -e, so the site's holds could be lost without a word.
- name: Refuse an extra variable that hides a setting of the site
  ansible.builtin.fail:
    msg: >-
      {{ site_hidden | trim }} is given both with -e and in {{ site_files[site_file] | first }}, whose value would be lost.
      Keep one of the two.
  vars:
    site_hidden: >-
      {% for name, value in site_host.variables.items() if lookup('ansible.builtin.vars', name) != value %}{{ name }} {% endfor %}
  when: site_hidden | default('', true) | trim != ''
