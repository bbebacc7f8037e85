# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: metadata_haproxy
short_description: Render the haproxy configuration and map of the metadata datapath
description:
  - One frontend looks up each request's meta IP in a map, and sends it to Nova with the signed identity of the port.
  - Save the two texts in one folder as C(haproxy.cfg) and C(haproxy.map), and run C(haproxy -C FOLDER -f haproxy.cfg).
    With O(nova_client_priv_key), also put the certificate and then its key there, as C(haproxy-client.pem).
  - It runs on haproxy 2.4 and later. Before 2.6, the system's CAs are those in C(/etc/ssl/certs/ca-certificates.crt),
    so on a host without that file, set O(auth_ca_cert).
  - The map holds signatures that never expire. Give it mode 0600, and the task that writes it C(no_log).
  - A port that cannot be used fails the filter, by name. See docs/metadata-proxy.md.
options:
  _input:
    description: A list of ports, each with C(id), C(instance_id), C(project_id), C(ip) and C(meta_ip).
    type: list
    elements: dict
    required: true
seealso:
  - module: rackwright.openstack.metadata_datapath
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.provider
  - rackwright.openstack.proxy
"""

EXAMPLES = r"""
- name: Show the configuration for a Nova behind TLS
  ansible.builtin.debug:
    msg: "{{ (ports | rackwright.openstack.metadata_haproxy(**settings)).config }}"
  vars:
    settings:
      nova_metadata_host: nova.example.org
      nova_metadata_protocol: https
      auth_ca_cert: /etc/ssl/certs/cloud-ca.pem
      metadata_proxy_shared_secret: take-this-from-a-vault
    ports:
      - id: 0b7c1f0e-6a52-4d0b-9c53-2f1d8e4a7b10
        instance_id: 5d2e9a44-81c3-4f6e-b0a7-93c1d5e8f201
        project_id: 7f3a9c1e5b2d4e6f8a0b1c2d3e4f5a6b
        ip: 192.168.1.10
        meta_ip: 100.100.0.10
"""

RETURN = r"""
_value:
  description: The two files, and the settings that give up a protection.
  type: dict
  contains:
    config:
      description: The text of C(haproxy.cfg). It holds no secret, and is the same for any ports.
      type: str
      sample: "...\nglobal\n    user haproxy\n..."
    map:
      description: The text of C(haproxy.map), with a line for each port and address family.
      type: str
      sample: "100.100.0.10 INSTANCE_ID|PROJECT_ID|SIGNATURE|192.168.1.10\n"
    findings:
      description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
      type: list
      elements: dict
      sample: []
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def metadata_haproxy(ports: Any, /, **options: Any) -> dict[str, Any]:
    from ..module_utils._core.datapath.api import ProxyOptions, render_proxy

    with as_filter():
        return render_proxy(options_of(ProxyOptions, {**options, "ports": ports}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"metadata_haproxy": metadata_haproxy}
