---
- name: Show what each bare metal flavor will do to its nodes, and change nothing
  hosts: localhost
  gather_facts: false
  vars:
    site_may_be_a_location: true
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml

    - name: Join flavors, templates and nodes
      rackwright.openstack.deploy_plan_info:
      module_defaults:
        rackwright.openstack.deploy_plan_info: "{{ lookup('rackwright.openstack.playbook_options', 'deploy_plan_info') }}"
      register: planned

    - name: Name the cloud
      rackwright.openstack.release_info:
      module_defaults:
        rackwright.openstack.release_info: "{{ lookup('rackwright.openstack.playbook_options', 'ironic_release') }}"
      register: planned_on

    - name: Show the plans
      ansible.builtin.debug:
        msg: "{{ planned.flavors | rackwright.openstack.deploy_plans_report | rackwright.openstack.readable }}"

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ planned.findings }}"
        report_about: "{{ planned_on.about }}"
        report_sections: {title: Deploy plans, plans: "{{ planned.flavors }}"}
