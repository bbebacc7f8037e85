---
- name: Check a site without a cloud
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the site
      ansible.builtin.import_tasks: tasks/check_site.yml
