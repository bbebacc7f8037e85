"""Domains' XML and the tags in Nova's database in; out, the `devices` that Nova's metadata service would give."""

import json
import logging
import sys
from types import SimpleNamespace
from unittest import mock

from nova import objects

objects.register_all()

from nova.api.metadata import base  # noqa: E402
from nova.network import model  # noqa: E402
from nova.pci import utils  # noqa: E402
from nova.virt.libvirt import driver  # noqa: E402


def port_of(port):
    details = {} if port.get("vlan") is None else {"vlan": str(port["vlan"])}
    profile = {"trusted": "true"} if port.get("vf_trusted") else {}
    return model.VIF(address=port["mac"], details=details, profile=profile)


def devices(case):
    ports = [objects.VirtualInterface(address=port["mac"], tag=port["tag"]) for port in case["ports"]]
    volumes = [
        objects.BlockDeviceMapping(device_name=f"/dev/{disk['target']}", volume_id=disk["serial"], tag=disk["tag"])
        for disk in case["disks"]
    ]
    macs = {port.get("host_address"): port["mac"] for port in case["ports"]}
    cache = SimpleNamespace(network_info=model.NetworkInfo(map(port_of, case["ports"])))
    instance = SimpleNamespace(uuid="", info_cache=cache)
    libvirt = object.__new__(driver.LibvirtDriver)
    libvirt._host = SimpleNamespace(get_guest=lambda _: SimpleNamespace(get_xml_desc=lambda: case["xml"]))
    with (
        mock.patch.object(objects.VirtualInterfaceList, "get_by_instance_uuid", return_value=ports),
        mock.patch.object(objects.BlockDeviceMappingList, "get_by_instance_uuid", return_value=volumes),
        mock.patch.object(objects.ShareMappingList, "get_by_instance_uuid", return_value=[]),
        mock.patch.object(utils, "get_mac_by_pci_address", lambda address, pf_interface: macs.get(address)),
    ):
        instance.device_metadata = libvirt._build_device_metadata(None, instance)
    service = object.__new__(base.InstanceMetadata)
    service.instance = instance
    return service._get_device_metadata(base.OPENSTACK_VERSIONS[-1])


logging.disable(logging.CRITICAL)
json.dump([devices(case) for case in json.load(sys.stdin)], sys.stdout)
