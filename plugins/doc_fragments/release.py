from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  release:
    description:
      - The OpenStack release, from V(2024.1) to V(2026.2), by its number or by its name, such as V(epoxy).
      - If it is left out, it is worked out from the cloud. One that the cloud contradicts is an error.
    type: raw
    version_added: 0.2.0
"""

    OFFLINE = r"""
options:
  release:
    description:
      - The OpenStack release, from V(2024.1) to V(2026.2), by its number or by its name, such as V(epoxy).
      - If it is left out, the newest is assumed.
    type: raw
    version_added: 0.2.0
"""
