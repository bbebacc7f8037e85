---
requires_ansible: ">=2.18.0"
action_groups:
  openstack:
    - audit_info
    - deploy_plan_info
    - deploy_templates
    - deploy_templates_info
    - flavor_fit_info
    - flavors
    - flavors_info
    - metadata_ports_info
    - metadefs
    - node_traits
    - one_time_devices_info
    - one_time_pool
    - placement_reserved
    - server_devices
    - site_export
