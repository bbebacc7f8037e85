# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavor_restore
short_description: List the backups of flavors, and bring flavors back from them
description:
  - Reads what M(rackwright.openstack.flavors) has saved. With neither O(names) nor O(backups), it only lists.
  - A flavor comes back with its ID, sizes, description, extra specs and access list, less any project that is gone.
    The specs are not validated, since the cloud has held them.
  - It writes as M(rackwright.openstack.flavors) does, with the same lock and records, and needs the same credentials.
options:
  names:
    description:
      - The flavors to restore, by name or shell pattern.
      - Each gets its newest backup of this cloud and region, other than one of what a restore has overwritten.
    type: list
    elements: str
    default: []
  backups:
    description: The backups to restore, in place of the newest. Each is an ID from RV(backups), or the path of a file.
    type: list
    elements: str
    default: []
  replace:
    description: Whether a flavor that exists, and differs from its backup, may be overwritten. It is backed up first.
    type: bool
    default: false
  force:
    description: Whether O(backups) may name one that was taken from another cloud or region.
    type: bool
    default: false
  backup_dir:
    description: As in M(rackwright.openstack.flavors).
    type: path
    default: ~/.local/state/rackwright/flavors
seealso:
  - module: rackwright.openstack.flavors
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: List the backups
  rackwright.openstack.flavor_restore:
  register: saved

- name: Bring a flavor back from its latest backup
  rackwright.openstack.flavor_restore:
    names: [m1.old]
"""

RETURN = r"""
backups:
  description: The backups as they were before the task, newest first. If flavors are restored, only theirs.
  returned: success
  type: list
  elements: dict
  contains:
    id:
      description: What O(backups) takes.
      type: str
      sample: b3f09a1c27
    name:
      description: The flavor.
      type: str
      sample: m1.small
    saved_at:
      description: The time, in UTC.
      type: str
      sample: "2026-03-02T09:14:07+00:00"
    cause:
      description: V(absent), V(prune), V(replace), V(exact) or V(restore). An earlier release's deletion is V(delete).
      type: str
      sample: prune
    flavor:
      description: What the flavor was, as a catalog entry.
      type: dict
      sample: {name: m1.small, id: "2", vcpus: 1, ram: 2048, disk: 20, is_public: true, extra_specs: {}}
    source:
      description: The cloud and region that it was taken from, and the URL of their Nova.
      type: str
      sample: cloud prod, region RegionOne, https://nova.example.com/v2.1
    foreign:
      description: Whether that is not known to be the cloud and region of this task.
      type: bool
      sample: false
    path:
      description: Its file.
      type: str
      sample: /srv/backups/nova_example_com-5c1d0e7a9b42/m1_small-8e2f6a0c4d17.20260302T091407.512044Z.json
chosen:
  description: The backups that were applied, in the form of RV(backups).
  returned: success
  type: list
  elements: dict
  sample: [{id: b3f09a1c27, name: m1.small, cause: prune}]
text:
  description: The newest 50 of RV(backups), for a terminal.
  returned: success
  type: str
  sample: "1 backup in /srv/backups, newest first: ..."
changes:
  description: As in M(rackwright.openstack.flavors).
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: m1.small, action: create}]
about:
  description: The cloud and its region, for C(about) of M(rackwright.openstack.report).
  returned: success
  type: dict
  sample: {cloud: prod, region: RegionOne}
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: stale-access, subject: m1.small, key: access}]
release:
  description: The cloud's release, as in M(rackwright.openstack.flavors).
  returned: if a flavor or a backup is named
  type: str
  sample: "2025.1"
release_source:
  description: V(stated), V(detected) or V(assumed).
  returned: if a flavor or a backup is named
  type: str
  sample: detected
"""

from ..module_utils._core.flavors.api import RestoreOptions, restore_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(restore_flavors, RestoreOptions)


if __name__ == "__main__":
    main()
