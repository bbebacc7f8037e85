---
# When every host of a play fails, Ansible starts no later play. So an error in the check stops all of them.
- name: Check a site, and apply its deploy templates
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    site_files: "{{ lookup('rackwright.openstack.playbook_options', 'files') }}"
  tasks:
    # A cloud that cannot be asked is a finding of the check.
    - name: Work out Nova's release, and whether each flavor would have a host
      rackwright.openstack.site_preview:
      module_defaults:
        rackwright.openstack.site_preview: "{{ lookup('rackwright.openstack.playbook_options', 'site_preview') }}"
      register: site_nova
      failed_when: false
      when: lookup('rackwright.openstack.playbook_options', 'asks_nova')
      tags: [flavors, aggregates]

    - name: Work out Ironic's release
      rackwright.openstack.release_info:
      module_defaults:
        rackwright.openstack.release_info: "{{ lookup('rackwright.openstack.playbook_options', 'ironic_release') }}"
      register: site_ironic
      failed_when: false
      when: lookup('rackwright.openstack.playbook_options', 'asks_ironic')
      tags: [deploy_templates]

    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_site.yml
      vars:
        site_releases: "{{ [site_nova | default({}), site_ironic | default({})] }}"
        site_patterns: "{{ lookup('rackwright.openstack.playbook_options', 'patterns') }}"
        site_hosts:
          one_time_use: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.one_time_use) }}"
          metadata_datapath: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.metadata_datapath) }}"
          domain_device_tags: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.domain_device_tags) }}"
      tags: [always]

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: deploy_templates}
      when: site_files.deploy_templates + site_files.node_traits != []
      tags: [deploy_templates]

    # Before the flavors, so that none asks for a template that is not there yet.
    - name: Apply the deploy templates
      ansible.builtin.include_role:
        name: rackwright.openstack.deploy_templates
        apply: {tags: [deploy_templates]}
      vars:
        deploy_templates_src: "{{ site_files.deploy_templates }}"
        deploy_templates_node_traits_src: "{{ site_files.node_traits }}"
        deploy_templates_cloud: "{{ site_host.cloud }}"
        deploy_templates_baremetal_cloud: "{{ site_host.baremetal_cloud }}"
      when: site_files.deploy_templates + site_files.node_traits != []
      tags: [deploy_templates]

# Before the flavors, so that none hands out a device that Nova would not burn yet.
- name: Apply the site's one-time-use devices
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='one_time_use') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [one_time_use]
  tasks:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_limited.yml

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: one_time_use}

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.one_time_use
      when: site_host.in_host_file

# Before the servers, whose guests read their tags through it.
- name: Apply the site's metadata datapath
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='metadata_datapath') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [metadata_datapath]
  tasks:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_limited.yml

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: metadata_datapath}

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.metadata_datapath
      when: site_host.in_host_file

- name: Tag the devices of the site's libvirt domains
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='device_tags') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [device_tags]
  tasks:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: tasks/check_limited.yml

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: device_tags}

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.device_tags
      when: site_host.in_host_file

- name: Apply the site's aggregates, flavors and servers
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    site_files: "{{ lookup('rackwright.openstack.playbook_options', 'files') }}"
  tasks:
    - name: Stop while a host's devices wait for their deploy
      ansible.builtin.fail:
        msg: >-
          No flavor or server was applied, because the devices of {{ waiting | join(', ') }} are not protected yet.
          Deploy, and run again.
      vars:
        waiting: >-
          {{ groups.all | map('extract', hostvars) | selectattr('one_time_use_deployed.failed', 'defined')
             | map(attribute='inventory_hostname') | list }}
      when: waiting != []
      tags: [always]

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: aggregates}
      when: site_files.aggregates + site_files.host_traits != []
      tags: [aggregates]

    # Just before the flavors, so that none asks for metadata or a trait that is not there yet.
    - name: Apply the aggregates and the traits of the hosts
      ansible.builtin.include_role:
        name: rackwright.openstack.aggregates
        apply: {tags: [aggregates]}
      vars:
        aggregates_src: "{{ site_files.aggregates }}"
        aggregates_host_traits_src: "{{ site_files.host_traits }}"
        aggregates_cloud: "{{ site_host.cloud }}"
      when: site_files.aggregates + site_files.host_traits != []
      tags: [aggregates]

    - name: Take the settings from the site
      ansible.builtin.import_tasks: tasks/site_variables.yml
      vars: {site_role: flavors}
      when: site_files.flavors != []
      tags: [flavors]

    - name: Apply the flavors
      ansible.builtin.include_role:
        name: rackwright.openstack.flavors
        apply: {tags: [flavors]}
      vars:
        flavors_src: "{{ site_files.flavors }}"
        flavors_cloud: "{{ site_host.cloud }}"
      when: site_files.flavors != []
      tags: [flavors]

    # After the flavors, which a server may be booted from.
    - name: Apply the tagged devices of the servers
      rackwright.openstack.server_devices:
      module_defaults:
        rackwright.openstack.server_devices: "{{ lookup('rackwright.openstack.playbook_options', 'server_devices') }}"
      when: site_files.server_devices != []
      tags: [device_tags]
