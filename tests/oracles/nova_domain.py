"""Instances with their ports in; out, the metadata element that Nova writes into the libvirt domain of each."""

import json
import sys

from nova.virt.libvirt import config


def metadata_of(project_id, ports):
    meta = config.LibvirtConfigGuestMetaNovaInstance()
    meta.package, meta.name, meta.creationTime = "34.0.0", "a <server> & its name", 0
    meta.owner = config.LibvirtConfigGuestMetaNovaOwner()
    meta.owner.userid, meta.owner.username = "0f" * 16, "someone"
    meta.owner.projectid, meta.owner.projectname = project_id, "a project"
    meta.ports = config.LibvirtConfigGuestMetaNovaPorts(
        [config.LibvirtConfigGuestMetaNovaPort(port_id, list(map(fixed, ips))) for port_id, _, ips in ports]
    )
    return meta.to_xml()


def fixed(address):
    return config.LibvirtConfigGuestMetaNovaIp("fixed", address, 6 if ":" in address else 4)


json.dump([metadata_of(project_id, ports) for _, project_id, ports in json.load(sys.stdin)], sys.stdout)
