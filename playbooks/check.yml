---
- name: Check a site without a cloud
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml

    - name: Check the site
      ansible.builtin.import_tasks: tasks/check_site.yml
