---
requires_ansible: ">=2.18.0"
action_groups:
  openstack:
    - flavor_fit_info
    - flavors
    - flavors_info
    - metadefs
