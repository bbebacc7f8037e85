---
- name: Write a live cloud as a site
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml

    - name: Read the cloud, and write the files
      rackwright.openstack.site_export:
      module_defaults:
        rackwright.openstack.site_export: "{{ lookup('rackwright.openstack.playbook_options', 'site_export') }}"
      register: exported

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ exported.findings }}"
        report_about: "{{ exported.about }}"
        report_sections: {title: Export}
