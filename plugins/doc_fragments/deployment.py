from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  deployment:
    description:
      - What has installed OpenStack on the host, which is V(packages), V(kolla-ansible), V(openstack-ansible) or
        V(edpm). It gives the defaults of paths, sockets and commands. See docs/deployment-tools.md.
    type: str
    version_added: 0.2.0
"""
