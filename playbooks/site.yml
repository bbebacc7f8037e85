---
- name: Apply a site to a cloud
  hosts: localhost
  gather_facts: false
  vars_files: [vars/site.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_site.yml
      tags: [always]

    # Before the flavors, so that none asks for a template that is not there yet.
    - name: Apply the deploy templates
      ansible.builtin.include_role:
        name: rackwright.openstack.deploy_templates
        apply: {tags: [deploy_templates]}
      vars:
        deploy_templates_src: "{{ site_deploy_templates }}"
        deploy_templates_node_traits_src: "{{ site_node_traits }}"
        deploy_templates_cloud: "{{ cloud | default('') }}"
        deploy_templates_baremetal_cloud: "{{ baremetal_cloud | default('') }}"
      when: site_deploy_templates + site_node_traits != []
      tags: [deploy_templates]

    - name: Apply the flavors
      ansible.builtin.include_role:
        name: rackwright.openstack.flavors
        apply: {tags: [flavors]}
      vars:
        flavors_src: "{{ site_flavors }}"
        flavors_cloud: "{{ cloud | default('') }}"
      when: site_flavors != []
      tags: [flavors]
