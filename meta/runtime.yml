---
requires_ansible: ">=2.16.0"
action_groups:
  openstack:
    - aggregates
    - audit_info
    - deploy_plan_info
    - deploy_templates
    - deploy_templates_info
    - flavor_fit_info
    - flavor_restore
    - flavors
    - flavors_info
    - host_traits
    - metadata_ports_info
    - metadefs
    - node_traits
    - one_time_devices_info
    - one_time_pool
    - placement_reserved
    - release_info
    - server_devices
    - site_export
    - site_preview
plugin_routing:
  modules:
    config_drive: &with_files {action_plugin: rackwright.openstack.with_files}
    aggregates: *with_files
    compute_host_info: *with_files
    deploy_plan_info: *with_files
    deploy_templates_info: *with_files
    device_clean: *with_files
    device_metadata_info: *with_files
    domain_device_tags: *with_files
    flavor_fit_info: *with_files
    flavor_restore: *with_files
    flavors: *with_files
    flavors_info: *with_files
    host_traits: *with_files
    metadata_datapath: *with_files
    metadata_datapath_info: *with_files
    metadata_ports_info: *with_files
    metadefs: *with_files
    node_traits: *with_files
    nova_pci_config: *with_files
    nova_pci_override: *with_files
    nova_pci_undo: *with_files
    one_time_devices_info: *with_files
    one_time_host: *with_files
    one_time_pool: *with_files
    placement_reserved: *with_files
    release_info: *with_files
    server_devices: *with_files
    site_export: *with_files
