---
argument_specs:
  main:
    short_description: Check deploy templates, make Ironic match them, and enable them on nodes
    description:
      - Runs M(rackwright.openstack.deploy_templates), then M(rackwright.openstack.node_traits). Run it on one host.
      - Registers their results as C(deploy_templates_result) and C(deploy_templates_traits_result).
      - It returns C(deploy_templates_changes) and C(deploy_templates_trait_changes) with C(set_stats).
    author: The rackwright.openstack developers
    options:
      deploy_templates_list:
        description: The templates, as a list or a mapping by name.
        type: raw
      deploy_templates_src:
        description: A file on the controller that holds templates, or a list of files.
        type: raw
      deploy_templates_cloud:
        description: The name of a project-scoped login in C(clouds.yaml), with which flavors are read.
        type: str
      deploy_templates_baremetal_cloud:
        description: The name of a system-scoped login for Ironic, if it is another.
        type: str
      deploy_templates_connection:
        description: Any other connection options of the modules, such as C(auth) and C(region_name).
        type: raw
        default: {}
      openstack_release:
        description: The OpenStack release, such as V(2025.1) or V(epoxy). If unset, it is worked out from Ironic.
        type: raw
        version_added: 0.2.0
      deploy_templates_site_steps:
        description: Deploy steps that the site's ramdisk or drivers add.
        type: list
        elements: dict
        default: []
      deploy_templates_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      deploy_templates_prune:
        description: Whether to delete templates that are not named.
        type: bool
        default: false
      deploy_templates_prune_pattern:
        description: Shell patterns that limit pruning to some names.
        type: list
        elements: str
      deploy_templates_force:
        description: Whether to delete or rename a template that a node or flavor still names.
        type: bool
        default: false
      deploy_templates_update_secrets:
        description: Whether to write steps with masked passwords on every run.
        type: bool
        default: false
      deploy_templates_node_traits:
        description: The C(assignments) of M(rackwright.openstack.node_traits).
        type: list
        elements: dict
        default: []
      deploy_templates_node_traits_src:
        description: Files on the controller that hold more assignments.
        type: list
        elements: str
        default: []
      deploy_templates_report_plans:
        description: Whether to show each bare metal flavor's plan, registered as C(deploy_templates_plans).
        type: bool
        default: false
