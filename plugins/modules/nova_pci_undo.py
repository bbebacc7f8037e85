# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: nova_pci_undo
short_description: Say why nova-compute did not come back, and take the last change of its PCI settings back
description:
  - For a host whose nova-compute has not come back from the restart after M(rackwright.openstack.nova_pci_config).
  - Reads Nova's cause from its log file or from the journal. Only if that shows a failed start since the write, the
    file is put back as it was, byte for byte. A Nova that is merely slow may have burned a device already.
  - The file also stays if its old list could lose a burn, if Nova would refuse that too, or if someone else has changed
    the file since.
  - It stays, too, if Nova may have run with the change. That is when the log shows a good start since the write, or was
    rotated, or when the write is over an hour old.
  - It does not restart nova-compute, and it does not fail because Nova did. Fail the play with RV(msg).
options:
  undo:
    description: The C(undo) that M(rackwright.openstack.nova_pci_config) returned on this host.
    type: str
    required: true
seealso:
  - module: rackwright.openstack.nova_pci_config
  - module: rackwright.openstack.one_time_devices_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Go back to the settings that Nova started with
  rackwright.openstack.nova_pci_undo:
    undo: "{{ written.undo }}"
  become: true
  register: undone
  notify: Restart nova-compute
"""

RETURN = r"""
cause:
  description: The error that ended Nova's start. Null if no log shows one.
  returned: success
  type: str
  sample: "nova.exception.InvalidConfiguration: PCI device spec is configured for live_migratable but ..."
msg:
  description: The cause, and what has become of the file.
  returned: always
  type: str
  sample: "/etc/nova/nova.conf: nova-compute stopped while it started, and the journal says why: ..."
changes:
  description: The C(name) of the file and its section, with the C(action) V(update), if it was put back.
  returned: success
  type: list
  elements: dict
  sample: [{name: "/etc/nova/nova.conf [pci]", action: update}]
findings:
  description: RV(msg) as the finding C(service-down).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.pci_config.api import UndoOptions, undo_pci
from ..module_utils._module import run_module


def main() -> None:
    run_module(undo_pci, UndoOptions)


if __name__ == "__main__":
    main()
