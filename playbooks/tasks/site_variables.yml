---
# Sets the variables of the role site_role, and registers site_host.
- name: Read the host's settings from the site
  rackwright.openstack.site_settings:
    role: "{{ site_role }}"
  register: site_host

- name: Set them  # noqa: var-naming[no-jinja]
  ansible.builtin.set_fact:
    "{{ item }}": "{{ site_host.variables[item] }}"
  loop: "{{ site_host.variables | list }}"
  no_log: true
