---
# An answer overrides the inventory, even a blank one. So nothing is asked that the inventory may hold to protect
# something, such as a hold or a prune pattern.
rackwright_text: &text {type: text, required: false, default: "", min: 0, max: 1024}
rackwright_folder: &folder {type: text, required: false, variable: site, max: 1024}
rackwright_opt_in: &opt_in {type: multiplechoice, required: false, choices: "false\ntrue", default: "false"}

rackwright_questions:
  site:
    <<: *folder
    question_name: Site folder
    question_description: From the top of the project.
    default: "{{ rackwright_site | string }}"
    min: 1
  site_to_compare:
    <<: *folder
    question_name: Site folder
    question_description: From the top of the project. If blank, no drift is reported.
    default: "{{ rackwright_site | string }}"
    min: 0
  site_with_holds:
    <<: *folder
    question_name: Site folder
    question_description: Its one_time_use.yml gives profiles and holds.
    default: "{{ rackwright_site | string }}"
    min: 1
  site_with_settings:
    <<: *folder
    question_name: Site folder
    question_description: From the top of the project. If blank, only the inventory counts.
    default: "{{ rackwright_site | string }}"
    min: 0
  export_to:
    <<: *folder
    question_name: Folder to write
    question_description: The files are also returned as the artifact exported_site.
    default: exported-site
    min: 1
  report:
    <<: *text
    variable: report_html
    question_name: HTML report
    question_description: A path on a volume that outlasts the job. If blank, none is written.
  flavor:
    <<: *text
    variable: flavor
    question_name: Flavor
    question_description: Give a flavor or a server.
  flavor_to_restore:
    <<: *text
    variable: flavor
    question_name: Flavors to restore
    question_description: Names or shell patterns, with commas between them. With no flavor and no backup, the job only lists.
  backup:
    <<: *text
    variable: backup
    question_name: Backups
    question_description: IDs from the list. If blank, each flavor's newest.
  server:
    <<: *text
    variable: server
    question_name: Server
    question_description: The name or ID of one that found no host. Its flavor, image, zone and server group count.
  image:
    <<: *text
    variable: image
    question_name: Image
  zone:
    <<: *text
    variable: availability_zone
    question_name: Availability zone
  batch_size:
    <<: *text
    variable: batch_size
    question_name: Hosts at a time
    question_description: A number or a percentage. If blank, all.

  # No default, so that settings.yml or the inventory counts if these are not answered.
  release:
    variable: openstack_release
    type: text
    required: false
    min: 0
    max: 32
    question_name: OpenStack release
    question_description: Such as 2025.1 or epoxy. Name the next one to check an upgrade. If blank, the site's counts.

  region:
    variable: region_name
    type: text
    required: false
    min: 0
    max: 255
    question_name: Region
    question_description: If blank, that of the site or the credential.
  export_ids:
    variable: export_ids
    type: multiplechoice
    required: false
    choices: "true\nfalse"
    question_name: Write the IDs?
    question_description: Leave them out of a site that is to apply to a second cloud.
  fail_on_drift:
    variable: audit_fail_on_drift
    type: multiplechoice
    required: false
    choices: "false\ntrue"
    question_name: Fail if the cloud differs from the site?

  end_holds:
    variable: one_time_use_end_holds
    type: text
    required: false
    min: 0
    max: 4096
    question_name: Providers whose hold ends
    question_description: Names, with commas between them. They may then be erased. Take them out of the site's holds first.

  replace_flavors:
    <<: *opt_in
    variable: flavors_replace
    question_name: Delete and create again the flavors whose size, ID or privacy differs?
  exact_flavors:
    <<: *opt_in
    variable: flavors_exact
    question_name: Remove from the site's flavors the extra specs and access that it does not state?
  overwrite_flavors:
    <<: *opt_in
    variable: flavors_replace
    question_name: Overwrite a flavor that exists and differs from its backup?
  foreign_backup:
    <<: *opt_in
    variable: restore_force
    question_name: Apply a backup that was taken from another cloud or region?
  prune_flavors:
    <<: *opt_in
    variable: flavors_prune
    question_name: Delete the flavors that the site does not name?
  prune_aggregates:
    <<: *opt_in
    variable: aggregates_prune
    question_name: Delete the host aggregates that the site does not name?
  prune_host_traits:
    <<: *opt_in
    variable: aggregates_host_traits_prune
    question_name: Take from the compute hosts the custom traits that the site does not give them?
  detach:
    <<: *opt_in
    variable: server_devices_detach
    question_name: Unplug the devices of servers whose tag differs, or that are to be absent?
  recreate_ports:
    <<: *opt_in
    variable: server_devices_recreate_ports
    question_name: Also unplug ports that Nova would then delete, and create them again?
  prune_templates:
    <<: *opt_in
    variable: deploy_templates_prune
    question_name: Delete the deploy templates that the site does not name?
  overwrite:
    <<: *opt_in
    variable: export_overwrite
    question_name: Replace the files of a site that is already there?
  force_device_spec:
    <<: *opt_in
    variable: one_time_use_force
    question_name: Write the settings even if a device that is not clean would lose its burn?
  erase:
    <<: *opt_in
    variable: one_time_use_erase
    question_name: Erase the burned devices?
    question_description: This destroys the data on them. Without it, none is released.
  adopt:
    <<: *opt_in
    variable: one_time_use_adopt
    question_name: Take free devices that have no record for clean?
    question_description: Only for a first run, on a pool that you know to be clean.
  prune_tags:
    <<: *opt_in
    variable: device_tags_prune
    question_name: Remove the tags that are not listed?

  # No default, so that the inventory counts if these are not answered.
  guest_state:
    variable: guest_device_roles_state
    type: multiplechoice
    required: false
    choices: "present\ninstalled\nabsent"
    question_name: State of the names
    question_description: installed only prepares an image, and absent takes every name away.
  datapath_state:
    variable: metadata_datapath_state
    type: multiplechoice
    required: false
    choices: "present\nabsent"
    question_name: State of the datapath
    question_description: absent removes it from the hosts.

# A device is recorded before it is unplugged, which is of no use in a folder that ends with the job.
rackwright_backed_up: [detach, recreate_ports]
rackwright_site_questions: >-
  {{ (['site', 'region', 'batch_size', 'erase', 'prune_templates', 'prune_tags', 'prune_aggregates', 'prune_host_traits',
       'prune_flavors', 'replace_flavors', 'exact_flavors']
      + (rackwright_backed_up if rackwright_volume else []))
     | map('extract', rackwright_questions) | list }}
