---
- name: Check a live cloud, and change nothing
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/rackwright.openstack.openstack: >-
      {{ flavors_connection | default({}) | combine({'cloud': cloud} if cloud | default('') else {}) }}
  tasks:
    - name: Check the flavors
      rackwright.openstack.flavors_info:
        validation: "{{ flavors_validation | default(omit) }}"
        allow: "{{ flavors_allow | default(omit) }}"
        ignore: "{{ flavors_ignore | default(omit) }}"
        definitions: "{{ flavors_definitions | default(omit) }}"
        definitions_src: "{{ flavors_definitions_src | default(omit) }}"
      register: audited_flavors

    - name: Ask Placement which hosts can take each flavor
      rackwright.openstack.flavor_fit_info:
        ignore: "{{ flavors_ignore | default(omit) }}"
      register: audited_fit

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ audited_flavors.findings + audited_fit.findings | selectattr('code', 'eq', 'no-host') | list }}"
