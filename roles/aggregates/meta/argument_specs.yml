---
argument_specs:
  main:
    short_description: Make Nova's host aggregates and the custom traits of its hosts match two lists
    version_added: 0.2.0
    description:
      - Runs M(rackwright.openstack.aggregates) and then M(rackwright.openstack.host_traits), each if it has a list, and
        registers C(aggregates_result) and C(aggregates_trait_result). Run it on one host.
      - No host leaves an aggregate that C(one_time_use_hold_aggregates) names for any host of the inventory.
      - It returns C(aggregates_changes) and C(aggregates_trait_changes) with C(set_stats).
    author: The rackwright.openstack developers
    options:
      aggregates_list:
        description: The aggregates, as a list or a mapping by name.
        type: raw
      aggregates_src:
        description: A file on the controller that holds aggregates, or a list of files.
        type: raw
      aggregates_host_traits:
        description: The C(assignments) of M(rackwright.openstack.host_traits).
        type: list
        elements: dict
      aggregates_host_traits_src:
        description: A file on the controller that holds assignments, or a list of files.
        type: raw
      aggregates_cloud:
        description: The name of a cloud in C(clouds.yaml).
        type: str
      aggregates_connection:
        description: Any other connection options of the modules, such as C(auth) and C(region_name).
        type: raw
        default: {}
      aggregates_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      aggregates_prune:
        description: Whether to delete aggregates that the list does not name.
        type: bool
        default: false
      aggregates_prune_pattern:
        description: Shell patterns that limit pruning to some names.
        type: list
        elements: str
      aggregates_end_holds:
        description: Whether a host may leave an aggregate that keeps its one-time-use devices on hold.
        type: bool
        default: false
      aggregates_host_traits_prune:
        description: Whether to take from every compute host the custom traits that the assignments do not give it.
        type: bool
        default: false
      aggregates_host_traits_prune_pattern:
        description: Shell patterns that limit that to some traits.
        type: list
        elements: str
      aggregates_host_traits_keep:
        description: Shell patterns of traits that are never removed, such as those of a C(provider.yaml).
        type: list
        elements: str
        default: []
