---
- name: Check a site without a cloud
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the flavors
      rackwright.openstack.flavor_check:
        src: "{{ site | mandatory('Name the site folder with -e site=DIR.') }}/flavors.yml"
        validation: "{{ flavors_validation | default(omit) }}"
        allow: "{{ flavors_allow | default(omit) }}"
        ignore: "{{ flavors_ignore | default(omit) }}"
        profiles: "{{ flavors_profiles | default(omit) }}"
        definitions: "{{ flavors_definitions | default(omit) }}"
        definitions_src: "{{ flavors_definitions_src | default(omit) }}"
        image_properties: "{{ flavors_image_properties | default(omit) }}"
        fail_on_error: false
      register: checked_flavors

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ checked_flavors.findings }}"
