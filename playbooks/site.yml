---
# When every host of a play fails, Ansible starts no later play. So an error in the check stops all of them.
- name: Check a site, and apply its deploy templates
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    site_files: "{{ lookup('rackwright.openstack.playbook_options', 'files') }}"
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml
      tags: [always]

    # A cloud that cannot be asked is a finding of the check.
    - name: Work out Nova's release, and whether each flavor would have a host
      rackwright.openstack.site_preview:
      module_defaults:
        rackwright.openstack.site_preview: "{{ lookup('rackwright.openstack.playbook_options', 'site_preview') }}"
      register: site_nova
      failed_when: false
      when: lookup('rackwright.openstack.playbook_options', 'asks_nova')
      tags: [flavors, aggregates]

    - name: Work out Nova's release for the devices
      rackwright.openstack.release_info:
      module_defaults:
        rackwright.openstack.release_info: "{{ lookup('rackwright.openstack.playbook_options', 'devices_release') }}"
      register: site_devices
      failed_when: false
      when:
        - site_nova is not defined or site_nova is skipped
        - lookup('rackwright.openstack.playbook_options', 'asks_for_devices')
      tags: [one_time_use]

    - name: Work out Ironic's release
      rackwright.openstack.release_info:
      module_defaults:
        rackwright.openstack.release_info: "{{ lookup('rackwright.openstack.playbook_options', 'ironic_release') }}"
      register: site_ironic
      failed_when: false
      when: lookup('rackwright.openstack.playbook_options', 'asks_ironic')
      tags: [deploy_templates]

    - name: Check, and apply what comes first
      block:
        - name: Check the whole site before the first write
          ansible.builtin.import_tasks: tasks/begin_site.yml
          vars:
            site_releases:
              - "{{ site_nova | default({}) }}"
              # The devices' hosts may have a login that the controller's variables lack.
              - "{{ site_devices | combine({'optional': true}) if site_devices is defined else {} }}"
              - "{{ site_ironic | default({}) }}"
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
      always:
        - name: Bring the report up to date
          rackwright.openstack.site_progress: {step: report}
          tags: [always]

# Before the flavors, so that none hands out a device that Nova would not burn yet.
- name: Apply the site's one-time-use devices
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='one_time_use') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [one_time_use]
  tasks:
    - name: Apply the site to the hosts
      ansible.builtin.import_tasks: tasks/site_on_hosts.yml
      vars: {site_role: one_time_use, site_area: one_time_use}

# Before the servers, whose guests read their tags through it.
- name: Apply the site's metadata datapath
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='metadata_datapath') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [metadata_datapath]
  tasks:
    - name: Apply the site to the hosts
      ansible.builtin.import_tasks: tasks/site_on_hosts.yml
      vars: {site_role: metadata_datapath, site_area: metadata_datapath}

- name: Tag the devices of the site's libvirt domains
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'site_hosts', role='device_tags') }}"
  serial: "{{ lookup('rackwright.openstack.playbook_options', 'serial') }}"
  gather_facts: false
  tags: [device_tags]
  tasks:
    - name: Apply the site to the hosts
      ansible.builtin.import_tasks: tasks/site_on_hosts.yml
      vars: {site_role: device_tags, site_area: domain_device_tags}

- name: Apply the site's aggregates, flavors and servers
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    site_files: "{{ lookup('rackwright.openstack.playbook_options', 'files') }}"
  tasks:
    - name: Apply what is left
      block:
        - name: Stop if a host's devices may not be protected
          rackwright.openstack.site_progress: {step: guard}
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
      always:
        - name: Close the report
          rackwright.openstack.site_progress: {step: close}
          tags: [always]
