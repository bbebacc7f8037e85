from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  aggregates_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.aggregates).
    type: list
    elements: str
    version_added: 0.2.0
  aggregates:
    description: More aggregates, as in M(rackwright.openstack.aggregates). With neither, the cloud's are not compared.
    type: raw
    version_added: 0.2.0
  host_traits_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.host_traits).
    type: list
    elements: str
    version_added: 0.2.0
  host_traits:
    description: More C(assignments), as in M(rackwright.openstack.host_traits). With neither, none is compared.
    type: list
    elements: dict
    version_added: 0.2.0
  prune_aggregates:
    description: Shell patterns of the aggregates that would be deleted if the site does not name them.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  prune_host_traits:
    description: Shell patterns of the custom traits that hosts would lose if the site does not give them.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  keep_traits:
    description: As C(keep) of M(rackwright.openstack.host_traits).
    type: list
    elements: str
    default: []
    version_added: 0.2.0
"""
