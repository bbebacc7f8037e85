---
- name: Ask each compute host about its metadata datapath
  hosts: "{{ metadata_datapath_group | default('compute' if 'compute' in groups else '!all', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tasks:
    - name: Take the folder of its settings from the site
      rackwright.openstack.site_variables:
        path: "{{ site_folder }}"
        file: metadata_datapath
        host: "{{ inventory_hostname }}"
        groups: "{{ group_names }}"
        ignore: [mistyped-file]  # the report has it
      register: audited_settings
      when: site_files.metadata_datapath != []

    - name: Read the health of the datapath
      rackwright.openstack.metadata_datapath_info:
        state_dir: >-
          {{ audited_settings.variables.metadata_datapath_state_dir | default(metadata_datapath_state_dir) | default(omit, true) }}
        ignore: "{{ [] if metadata_datapath_start | default(true) | bool else ['no-reconciler'] }}"
      become: "{{ metadata_datapath_become | default(true) | bool }}"
      register: audited_datapath
      # A host that does not answer is a finding of the report.
      ignore_unreachable: true
      failed_when: false

- name: Ask each compute host which of its devices should be one-time-use
  hosts: "{{ one_time_use_group | default('compute' if 'compute' in groups else '!all', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tasks:
    - name: Take its device_spec from the site
      rackwright.openstack.site_variables:
        path: "{{ site_folder }}"
        file: one_time_use
        host: "{{ inventory_hostname }}"
        groups: "{{ group_names }}"
        ignore: [mistyped-file]
      register: audited_settings
      when: site_files.one_time_use != []

    - name: Read its settings and records
      rackwright.openstack.one_time_host:
        device_spec: "{{ audited_settings.variables.one_time_use_device_spec | default(audit_spec) }}"
        host: "{{ one_time_use_host | default(omit, true) }}"
        nova_conf: "{{ one_time_use_nova_conf | default(omit, true) }}"
        config_files: "{{ one_time_use_config_files | default(omit, true) }}"
        records_dir: "{{ one_time_use_records_dir | default(omit, true) }}"
        root: "{{ one_time_use_root | default(omit, true) }}"
      vars:
        audit_spec: "{{ one_time_use_device_spec if query('varnames', '^one_time_use_device_spec$') else [] }}"
      become: "{{ one_time_use_become | default(metadata_datapath_become) | default(true) | bool }}"
      register: audited_devices
      ignore_unreachable: true
      failed_when: false
      when: audited_datapath | default({}) is not unreachable

- name: Check a live cloud, and change nothing
  hosts: localhost
  gather_facts: false
  vars_files: [vars/site.yml, vars/audit.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    # What such a file states would pass for unmanaged.
    - name: Look for files of the site that are not read
      rackwright.openstack.site_check:
        fail_on_error: false
      module_defaults:
        rackwright.openstack.site_check: "{{ site_check_options }}"
      register: audited_site
      when: audit_has_site

    - name: Take the holds from the site
      rackwright.openstack.site_variables:
        path: "{{ site_folder }}"
        file: one_time_use
        host: "{{ inventory_hostname }}"
        inherited: "{{ audit_holds }}"
        ignore: [mistyped-file]
      register: audited_holds
      when: site_files.one_time_use != []

    - name: Read and check the cloud
      rackwright.openstack.audit_info:
        validation: "{{ flavors_validation | default(omit, true) }}"
        allow: "{{ flavors_allow | default(omit, true) }}"
        hold: "{{ audited_holds.variables.one_time_use_hold | default(audit_holds.one_time_use_hold) }}"
        hold_aggregates: "{{ audited_holds.variables.one_time_use_hold_aggregates | default(audit_holds.one_time_use_hold_aggregates) }}"
        drift: "{{ audit_has_site }}"
        flavors_src: "{{ site_flavors }}"
        flavors: "{{ flavors_catalog | default(omit, true) if audit_has_flavors else omit }}"
        profiles: "{{ flavors_profiles | default(omit, true) }}"
        prune_flavors: "{{ flavors_prune_pattern | default(['*']) if flavors_prune | default(false, true) | bool else [] }}"
        templates_src: "{{ site_deploy_templates }}"
        templates: "{{ deploy_templates_list | default(omit, true) if audit_has_bare_metal else omit }}"
        prune_templates: >-
          {{ deploy_templates_prune_pattern | default(['*']) if deploy_templates_prune | default(false, true) | bool else [] }}
        node_traits_src: "{{ site_node_traits }}"
        node_traits: "{{ deploy_templates_node_traits | default(omit, true) if audit_has_bare_metal else omit }}"
        one_time_use_src: "{{ site_files.one_time_use }}"
        device_hosts: "{{ dict(read | map(attribute='inventory_hostname') | zip(read | map(attribute='audited_devices'))) }}"
      vars:
        read: "{{ groups.all | map('extract', hostvars) | selectattr('audited_devices', 'defined') | list }}"
      module_defaults:
        rackwright.openstack.audit_info: "{{ audit_options }}"
      register: audited

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        asked: "{{ groups.all | map('extract', hostvars) | selectattr('audited_datapath', 'defined') | list }}"
        health: >-
          {{ dict(asked | map(attribute='inventory_hostname') | zip(asked | map(attribute='audited_datapath')))
             | rackwright.openstack.datapath_health(ignore=audit_ignored) }}
        unread: "{{ audited_site.findings | default([]) | selectattr('code', 'in', ['mistyped-file', 'unknown-file']) | list }}"
        findings: "{{ unread + audited.findings + health.findings }}"
        report_sections: >-
          {{ audited.sections | combine({'title': 'Audit'}, {'datapath': health.hosts} if health.hosts else {}) }}
