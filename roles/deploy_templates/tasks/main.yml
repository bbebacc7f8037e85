---
- name: Refuse a mistyped variable
  rackwright.openstack.role_check:
    role: deploy_templates
    ignore: "{{ deploy_templates_ignore or [] }}"

- name: Manage the deploy templates
  module_defaults:
    group/rackwright.openstack.openstack: >-
      {{ lookup('rackwright.openstack.role_connection', 'deploy_templates')
         | combine({'release': openstack_release} if openstack_release is defined else {})
         | combine({'ignore': deploy_templates_ignore or []}) }}
  vars:
    deploy_templates_sets_traits: "{{ deploy_templates_node_traits | length + deploy_templates_node_traits_src | length > 0 }}"
  block:
    - name: Check the node traits before anything is written
      rackwright.openstack.node_traits: &traits
        assignments: "{{ deploy_templates_node_traits }}"
        src: "{{ deploy_templates_node_traits_src }}"
      check_mode: true
      diff: false
      changed_when: false
      when: deploy_templates_sets_traits | bool

    - name: Check and apply the templates
      rackwright.openstack.deploy_templates:
        # Not default(omit): a mistyped variable inside these must fail, or prune would delete what they name.
        templates: "{{ deploy_templates_list if query('varnames', '^deploy_templates_list$') else omit }}"
        src: "{{ deploy_templates_src if query('varnames', '^deploy_templates_src$') else omit }}"
        prune_pattern: "{{ deploy_templates_prune_pattern if query('varnames', '^deploy_templates_prune_pattern$') else omit }}"
        site_steps: "{{ deploy_templates_site_steps }}"
        prune: "{{ deploy_templates_prune }}"
        force: "{{ deploy_templates_force }}"
        update_secrets: "{{ deploy_templates_update_secrets }}"
      register: deploy_templates_result
      when: query('varnames', '^deploy_templates_(list|src)$') | length > 0 or not deploy_templates_sets_traits | bool

    # After the templates: a node with the trait and no template would deploy without its steps.
    - name: Apply the node traits
      rackwright.openstack.node_traits: *traits
      register: deploy_templates_traits_result
      when: deploy_templates_sets_traits | bool

    - name: Work out what each flavor will do to its nodes
      rackwright.openstack.deploy_plan_info:
        site_steps: "{{ deploy_templates_site_steps }}"
      register: deploy_templates_plans
      when: deploy_templates_report_plans | bool

    - name: Show the plans
      ansible.builtin.debug:
        msg: "{{ deploy_templates_report | rackwright.openstack.readable }}"
      vars:
        deploy_templates_report: |-
          {{ deploy_templates_plans.flavors | rackwright.openstack.deploy_plans_report }}
          {{ deploy_templates_plans.findings | rackwright.openstack.findings_report }}
      when: deploy_templates_report_plans | bool
  always:
    - name: Return the changes
      ansible.builtin.set_stats:
        data:
          deploy_templates_changes: "{{ deploy_templates_result.changes | default([]) }}"
          deploy_templates_trait_changes: "{{ deploy_templates_traits_result.changes | default([]) }}"
        aggregate: false
