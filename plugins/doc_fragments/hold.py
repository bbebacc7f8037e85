from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  hold:
    description: Providers that are kept as they are, by name, UUID or shell pattern. Letter case does not matter.
    type: list
    elements: str
    default: []
  hold_aggregates:
    description: UUIDs of Placement aggregates whose members are on hold. A compute host stands for all its devices.
    type: list
    elements: str
    default: []
"""
