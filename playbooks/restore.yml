---
- name: List the backups of flavors, and bring flavors back from them
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml

    - name: Read the backups, and restore those that are asked for
      rackwright.openstack.flavor_restore:
      module_defaults:
        rackwright.openstack.flavor_restore: "{{ lookup('rackwright.openstack.playbook_options', 'flavor_restore') }}"
      register: restored

    - name: Show the backups
      ansible.builtin.debug:
        msg: "{{ restored.text | rackwright.openstack.readable }}"

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ restored.findings }}"
        report_about: "{{ restored.about }}"
        report_sections: {title: Restore}
