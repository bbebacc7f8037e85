from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  definitions:
    description:
      - The site's own extra specs. Built-in definitions win over these.
      - One with the exact name of a key that the release lacks says that this cloud's Nova has a backport of it.
      - Each has a C(name), and may have C(description), C(value), C(parameters), C(status), C(replacement),
        C(drivers), C(depends_on) and C(image_property).
      - "The entry C({include: scs}) stands for the keys of the Sovereign Cloud Stack's standards."
    type: list
    elements: dict
requirements:
  - os-resource-classes
  - os-traits
"""

    DEFINITION_FILES = r"""
options:
  definitions_src:
    description: YAML or JSON files on the controller that hold more O(definitions).
    type: list
    elements: str
"""

    CATALOG = r"""
options:
  flavors:
    description:
      - The catalog, as a list of flavors or a mapping of them by name.
      - A flavor has C(name), and may have C(id), C(vcpus), C(ram) (MiB), C(disk) and C(ephemeral) (GiB), C(swap) (MiB),
        C(rxtx_factor), C(is_public), C(description), C(profiles), C(extra_specs), C(access) and C(state).
    type: raw
  src:
    description:
      - YAML, JSON or CSV files on the controller that hold the catalog. They are joined with O(flavors).
      - A table of the OpenStack client, the values of openstack-helm's Nova chart and a Heat template are read too.
      - Files are not templated. They may be encrypted with Ansible Vault.
    type: list
    elements: str
"""

    PROFILES = r"""
options:
  profiles:
    description: Named sets of extra specs that flavors can list under C(profiles), besides those in the catalog.
    type: dict
"""

    VALIDATION = r"""
options:
  validation:
    description:
      - With V(strict), an extra spec that is not in the registry is an error.
      - With V(permissive) it is a warning. A bad value, a key that the release lacks, or a flavor that
        cannot boot is still an error.
      - With V(off), what the release lacks is only a warning. Nothing else is held against the registry, no flavor is
        tried for a boot, and Nova's own validator is bypassed too. The fields, and keys and values that Nova cannot
        store, are still checked. So are a site's rules across its files, such as that a PCI alias exists.
    type: str
    choices: [strict, permissive, "off"]
    default: strict
  allow:
    description:
      - Shell patterns of the site's own keys, such as V(scs:*), which are then not reported as unknown.
      - Matching keys are written without Nova's own validation. This never lets a key pass that the release lacks.
    type: list
    elements: str
    default: []
"""

    IMAGE = r"""
options:
  image_properties:
    description:
      - The properties of an image that each flavor must be able to boot. C(min_ram) and C(min_disk) count too.
      - A mapping, or what C(openstack image show) prints as JSON, YAML or a table.
    type: raw
"""
