from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  scheduler:
    description:
      - The settings of Nova's scheduler, which no API shows. Either the name of its C(nova.conf) on the controller, or
        a mapping of options such as C(enabled_filters) and C(alias), by their plain names or by section.
      - The file may be encrypted with Ansible Vault. Only the options that choose a host leave the controller. One that
        Jinja sets counts as unknown.
      - If it is left out, Nova's defaults are assumed, and what other settings would change counts as not checked.
    type: raw
    version_added: 0.2.0
"""

    HOSTS = r"""
options:
  hosts:
    description:
      - The registered results of M(rackwright.openstack.compute_host_info), by inventory name. A result may have
        failed, been unreachable or been skipped.
      - NUMA cells and PCI devices count as not checked on a host that has no result.
    type: dict
    version_added: 0.2.0
"""
