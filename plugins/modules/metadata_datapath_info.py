# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: metadata_datapath_info
short_description: Report the health of a host's metadata datapath
description:
  - Compares the live state with the settings that M(rackwright.openstack.metadata_datapath) has stored, and asks Nova
    with a signed request.
  - For one port, it finds the step at which a request would stop. The switch is asked with C(ofproto/trace), so no
    packet passes it.
options:
  port:
    description: The ID of the Neutron port to follow.
    type: str
  state_dir:
    description: The folder with the stored settings.
    type: path
    default: /var/lib/rackwright/metadata
seealso:
  - module: rackwright.openstack.metadata_datapath
  - {plugin: rackwright.openstack.datapath_health, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.host
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Find out why a guest gets no metadata
  rackwright.openstack.metadata_datapath_info:
    port: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01
  become: true
  register: datapath
"""

RETURN = r"""
configured:
  description: Whether the host has stored settings.
  returned: success
  type: bool
  sample: true
healthy:
  description: Whether it is configured, and no finding is an error.
  returned: success
  type: bool
  sample: true
reconciler:
  description: Whether the reconciler runs.
  returned: when configured
  type: bool
  sample: true
haproxy:
  description: Whether haproxy runs.
  returned: when configured
  type: bool
  sample: true
lease:
  description: The seconds for which the service would outlive the reconciler, or 0 for no end.
  returned: when configured
  type: int
  sample: 0
ports:
  description: The ports that are served once nothing drifts, as the module C(metadata_datapath) returns them.
  returned: success
  type: list
  elements: dict
  sample: [{mac: "fa:16:3e:4a:fd:c1", ip: 192.168.1.10, vlan: 1, ofport: 11, meta_ip: 100.100.0.10}]
drift:
  description: The C(name) of each part that differs, and the C(action) that would repair it.
  returned: when configured
  type: list
  elements: dict
  sample: [{name: haproxy identities, action: update}]
request:
  description: The way of one port's request.
  returned: when configured, and O(port) is given
  type: dict
  contains:
    port:
      description: The port's ID.
      type: str
      sample: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01
    passed:
      description: The steps that it passes, in order.
      type: list
      elements: str
      sample: [identity, port, address]
    stops_at:
      description:
        - V(identity), V(port), V(address), V(divert), V(translate), V(tap), V(haproxy), V(map), V(nova) or V(reply).
          Null if the request is answered.
      type: str
      sample: divert
    reason:
      description: The cause and the fix, or null.
      type: str
      sample: null
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.datapath.api import HealthOptions, report_health
from ..module_utils._module import run_module


def main() -> None:
    run_module(report_health, HealthOptions)


if __name__ == "__main__":
    main()
