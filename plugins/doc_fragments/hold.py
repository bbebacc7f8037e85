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

    RECLAIMING = r"""
options:
  erase:
    description: Allows the cleaning, which destroys the data on a device.
    type: bool
    default: false
  adopt:
    description: Takes a free device that has no record yet for clean. Otherwise, with O(erase), it is to be burned.
    type: bool
    default: false
  host:
    description: This host's name in Placement, if that is neither its host name nor its fully qualified one.
    type: str
  records_dir:
    description: The folder of the records, locks and logs. All runs on a host must use the same.
    type: path
    default: /var/lib/rackwright/one-time-use
  root:
    description: Where the host's C(sys), C(dev), C(etc) and C(run) are, if this runs in a container.
    type: path
    default: /
  concurrency:
    description: How many devices are cleaned at once, from 1 to 32.
    type: int
    default: 4
  keep_holds:
    description: Makes the host remember each hold that it sees. Every later run obeys that, whatever its options.
    type: bool
    default: false
  end_holds:
    description: Providers whose remembered hold ends, by name, UUID or shell pattern.
    type: list
    elements: str
    default: []
"""
