---
# When every host of a play fails, Ansible starts no later play. So an error in the check stops all of them.
- name: Check a site, and apply its deploy templates
  hosts: localhost
  gather_facts: false
  vars_files: [vars/site.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_site.yml
      vars:
        site_hosts:
          one_time_use: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.one_time_use) }}"
          metadata_datapath: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.metadata_datapath) }}"
          domain_device_tags: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.domain_device_tags) }}"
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

# Before the flavors, so that none hands out a device that Nova would not burn yet.
- name: Apply the site's one-time-use devices
  hosts: "{{ site_patterns.one_time_use if site_files.one_time_use else '!all' }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tags: [one_time_use]
  tasks:
    - name: Take the host's settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_file: one_time_use, site_as_a_whole: true}

    - name: Take the cloud that the other playbooks take
      ansible.builtin.set_fact:
        one_time_use_cloud: "{{ cloud }}"
      when: cloud | default('') | length > 0

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.one_time_use
      when: site_host.variables | length > 0

# Before the servers, whose guests read their tags through it.
- name: Apply the site's metadata datapath
  hosts: "{{ site_patterns.metadata_datapath if site_files.metadata_datapath else '!all' }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tags: [metadata_datapath]
  tasks:
    - name: Take the host's settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_file: metadata_datapath, site_as_a_whole: true}

    - name: Take the cloud that the other playbooks take
      ansible.builtin.set_fact:
        metadata_datapath_cloud: "{{ cloud }}"
      when: cloud | default('') | length > 0

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.metadata_datapath
      when: site_host.variables | length > 0

- name: Tag the devices of the site's libvirt domains
  hosts: "{{ site_patterns.domain_device_tags if site_files.domain_device_tags else '!all' }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tags: [device_tags]
  tasks:
    - name: Take the host's settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_file: domain_device_tags, site_as_a_whole: true}

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.device_tags
      when: site_host.variables | length > 0

- name: Apply the site's flavors and servers
  hosts: localhost
  gather_facts: false
  vars_files: [vars/site.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Apply the flavors
      ansible.builtin.include_role:
        name: rackwright.openstack.flavors
        apply: {tags: [flavors]}
      vars:
        flavors_src: "{{ site_flavors }}"
        flavors_cloud: "{{ cloud | default('') }}"
      when: site_flavors != []
      tags: [flavors]

    # After the flavors, which a server may be booted from.
    - name: Apply the tagged devices of the servers
      rackwright.openstack.server_devices:
        src: "{{ site_files.server_devices }}"
        detach: "{{ server_devices_detach | default(omit, true) }}"
        recreate_ports: "{{ server_devices_recreate_ports | default(omit, true) }}"
        wait_timeout: "{{ server_devices_wait_timeout | default(omit, true) }}"
        backup_dir: "{{ server_devices_backup_dir | default(omit, true) }}"
        ignore: "{{ server_devices_ignore | default(omit, true) }}"
      module_defaults:
        group/rackwright.openstack.openstack: >-
          {{ server_devices_connection | default({}, true) | combine({'cloud': cloud} if cloud | default('') else {}) }}
      when: site_files.server_devices != []
      tags: [device_tags]
