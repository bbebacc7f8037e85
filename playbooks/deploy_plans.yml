---
- name: Show what each bare metal flavor will do to its nodes, and change nothing
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/rackwright.openstack.openstack: >-
      {{ deploy_templates_connection | default({})
         | combine({'cloud': cloud} if cloud | default('') else {})
         | combine({'baremetal_cloud': baremetal_cloud} if baremetal_cloud | default('') else {}) }}
  tasks:
    - name: Join flavors, templates and nodes
      rackwright.openstack.deploy_plan_info:
        site_steps: "{{ deploy_templates_site_steps | default(omit, true) }}"
        ignore: "{{ deploy_templates_ignore | default(omit, true) }}"
      register: planned

    - name: Show the plans
      ansible.builtin.debug:
        msg: "{{ planned.flavors | rackwright.openstack.deploy_plans_report | rackwright.openstack.readable }}"

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ planned.findings }}"
        report_sections: {title: Deploy plans, plans: "{{ planned.flavors }}"}
