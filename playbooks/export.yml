---
- name: Write a live cloud as a site
  hosts: localhost
  gather_facts: false
  vars_files: [vars/audit.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Ask for the folder
      ansible.builtin.fail:
        msg: Name the folder to write with -e site=DIR.
      when: not audit_has_site

    - name: Read the cloud, and write the files
      rackwright.openstack.site_export:
        # The module starts in the playbook's folder, so a relative name is resolved here.
        dest: "{{ site | string | trim | expanduser | realpath }}"
        overwrite: "{{ export_overwrite | default(false, true) }}"
      module_defaults:
        rackwright.openstack.site_export: "{{ audit_options }}"
      register: exported

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ exported.findings }}"
        report_sections: {title: Export}
