---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - role: rackwright.openstack.deploy_templates
      deploy_templates_cloud: lab
      deploy_templates_baremetal_cloud: lab-system
      deploy_templates_list:
        - name: CUSTOM_SITE_HT_OFF
          steps:
            - interface: bios
              step: apply_configuration
              priority: "150"
              args: {settings: [{name: LogicalProc, value: Disabled}]}
      deploy_templates_node_traits:
        - {resource_class: COMPUTE_A, traits: [CUSTOM_SITE_HT_OFF]}
      deploy_templates_prune: true
      deploy_templates_prune_pattern: ["CUSTOM_SITE_*"]
      deploy_templates_report_plans: true
