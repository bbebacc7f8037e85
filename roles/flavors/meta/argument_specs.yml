---
argument_specs:
  main:
    short_description: Check a flavor catalog, and make Nova match it
    description:
      - Runs M(rackwright.openstack.flavors), and registers its result as C(flavors_result). Run it on one host.
      - It returns C(flavors_changes) with C(set_stats).
    author: The rackwright.openstack developers
    options:
      flavors_catalog:
        description: The catalog, as a list of flavors or a mapping of them by name.
        type: raw
      flavors_src:
        description: A file on the controller that holds the catalog, or a list of files.
        type: raw
      flavors_profiles:
        description: Named sets of extra specs.
        type: dict
      flavors_cloud:
        description: The name of a cloud in C(clouds.yaml).
        type: str
      flavors_connection:
        description: Any other connection options of the modules, such as C(auth) and C(region_name).
        type: raw
        default: {}
      openstack_release:
        description: The OpenStack release, such as V(2025.1) or V(epoxy). If unset, it is worked out from the cloud.
        type: raw
        version_added: 0.2.0
      flavors_validation:
        description: V(strict), V(permissive) or V(off). With V(off), neither the collection nor Nova checks what a spec means.
        type: raw
        default: strict
      flavors_allow:
        description: Shell patterns of the site's own keys.
        type: list
        elements: str
        default: []
      flavors_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      flavors_definitions:
        description: The site's own extra spec definitions.
        type: list
        elements: dict
      flavors_definitions_src:
        description: A file on the controller that holds more definitions, or a list of files.
        type: raw
      flavors_image_properties:
        description: The properties of an image that each flavor must be able to boot. A mapping, or what C(openstack image show) prints.
        type: raw
      flavors_replace:
        description: Whether a flavor may be deleted and created again.
        type: bool
        default: false
      flavors_exact:
        description: Whether a listed flavor loses the extra specs and access that its entry does not state.
        type: bool
        default: false
        version_added: 0.2.0
      flavors_prune:
        description: Whether to delete flavors that the catalog does not name.
        type: bool
        default: false
      flavors_prune_pattern:
        description: Shell patterns that limit pruning to some names.
        type: list
        elements: str
      flavors_backup_dir:
        description: Where a flavor is saved before it is deleted, or loses something to O(flavors_exact).
        type: path
      flavors_publish_metadefs:
        description: Whether to publish the registry to Glance as well.
        type: bool
        default: false
      flavors_report_fit:
        description: Whether to report live flavors that no host can take, registered as C(flavors_fit).
        type: bool
        default: false
