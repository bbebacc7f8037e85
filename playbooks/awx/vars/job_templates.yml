---
# An inventory's variables cannot choose the hosts of a play.
rackwright_groups:
  one_time_use_group: "{{ rackwright_compute_group }}"
  metadata_datapath_group: "{{ rackwright_compute_group }}"
  scheduler_group: "{{ rackwright_compute_group }}"
  device_tags_group: "{{ rackwright_hypervisor_group }}"
  guest_device_roles_group: "{{ rackwright_guest_group }}"
rackwright_backups:
  flavors_backup_dir: "{{ rackwright_volume }}/backups/flavors"
  server_devices_backup_dir: "{{ rackwright_volume }}/backups/servers"
rackwright_variables: "{{ rackwright_groups | combine(rackwright_backups if rackwright_volume else {}) }}"

rackwright_basics: &basics
  organization: "{{ rackwright_organization }}"
  project: "{{ rackwright_project }}"
  inventory: "{{ rackwright_inventory }}"
  execution_environment: "{{ rackwright_execution_environment }}"
  job_type: run
  job_slice_count: 1
  survey_enabled: true
rackwright_template: &template
  <<: *basics
  extra_vars: "{{ rackwright_variables }}"

# The others have a play on localhost, which a limit would skip and every slice would run.
rackwright_host_prompts: &prompts
  diff_mode: true
  ask_job_type_on_launch: true
  ask_limit_on_launch: true
  ask_forks_on_launch: true
  ask_job_slice_count_on_launch: true
rackwright_host_template: &on_hosts
  <<: [*template, *prompts]

controller_templates:
  - <<: *template
    name: rackwright check
    description: Check a site without a cloud
    playbook: check.yml
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site', 'region', 'release', 'report'] | map('extract', rackwright_questions) | list }}"

  - <<: *template
    name: rackwright site
    description: Apply a site to the cloud
    playbook: site.yml
    credentials: >-
      {{ [rackwright_host_credential, rackwright_openstack_credential, rackwright_ironic_credential,
          rackwright_metadata_credential] | select | list }}
    diff_mode: true
    ask_job_type_on_launch: true
    ask_tags_on_launch: true
    survey_spec:
      name: ""
      description: ""
      spec: "{{ rackwright_site_questions }}"

  - <<: *template
    name: rackwright audit
    description: Report drift and findings, and change nothing
    playbook: audit.yml
    credentials: "{{ [rackwright_host_credential, rackwright_openstack_credential, rackwright_ironic_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_to_compare', 'region', 'release', 'fail_on_drift', 'report'] | map('extract', rackwright_questions) | list }}"

  - <<: *template
    name: rackwright explain
    description: Tell which hosts take a flavor, and what rules the others out
    playbook: explain.yml
    credentials: "{{ [rackwright_host_credential, rackwright_openstack_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['flavor', 'server', 'image', 'zone', 'site_with_settings', 'region'] | map('extract', rackwright_questions) | list }}"

  - <<: *template
    name: rackwright export
    description: Write the cloud as a site
    playbook: export.yml
    credentials: "{{ [rackwright_openstack_credential, rackwright_ironic_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['export_to', 'region', 'export_ids', 'overwrite'] | map('extract', rackwright_questions) | list }}"

  - <<: *template
    name: rackwright restore
    description: List the backups of flavors, and bring flavors back from them
    playbook: restore.yml
    credentials: "{{ [rackwright_openstack_credential] | select | list }}"
    diff_mode: true
    ask_job_type_on_launch: true
    survey_spec:
      name: ""
      description: ""
      spec: >-
        {{ ['flavor_to_restore', 'backup', 'site_with_settings', 'region', 'overwrite_flavors', 'foreign_backup']
           | map('extract', rackwright_questions) | list }}

  - <<: *template
    name: rackwright deploy_plans
    description: Show what each bare metal flavor will do to its nodes
    playbook: deploy_plans.yml
    credentials: "{{ [rackwright_openstack_credential, rackwright_ironic_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_settings', 'region', 'report'] | map('extract', rackwright_questions) | list }}"

  - <<: *on_hosts
    name: rackwright enable_devices
    description: Write Nova's [pci] settings for one-time-use devices
    playbook: enable_devices.yml
    credentials: "{{ [rackwright_host_credential, rackwright_openstack_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_settings', 'region', 'batch_size', 'force_device_spec'] | map('extract', rackwright_questions) | list }}"

  - <<: [*basics, *prompts]
    name: rackwright reclaim_devices
    description: Clean burned one-time-use devices, and release them
    playbook: reclaim_devices.yml
    extra_vars: "{{ rackwright_variables | combine({'one_time_use_keep_holds': true}) }}"
    credentials: "{{ [rackwright_host_credential, rackwright_openstack_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_holds', 'region', 'batch_size', 'erase', 'adopt', 'end_holds'] | map('extract', rackwright_questions) | list }}"

  - <<: *on_hosts
    name: rackwright tag_devices
    description: Tag the devices of libvirt domains
    playbook: tag_devices.yml
    credentials: "{{ [rackwright_host_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_settings', 'region', 'batch_size', 'prune_tags'] | map('extract', rackwright_questions) | list }}"

  - <<: *on_hosts
    name: rackwright guest_roles
    description: Name the disks and NICs of guests by their tags
    playbook: guest_roles.yml
    credentials: "{{ [rackwright_guest_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_settings', 'region', 'batch_size', 'guest_state'] | map('extract', rackwright_questions) | list }}"

  - <<: *on_hosts
    name: rackwright metadata_datapath
    description: Let each compute host serve metadata to its own guests
    playbook: metadata_datapath.yml
    credentials: "{{ [rackwright_host_credential, rackwright_openstack_credential, rackwright_metadata_credential] | select | list }}"
    survey_spec:
      name: ""
      description: ""
      spec: "{{ ['site_with_settings', 'region', 'batch_size', 'datapath_state'] | map('extract', rackwright_questions) | list }}"
