"""Nova's fake virt driver, with four made-up NVMe controllers and device tags. The rest is Nova's own code."""

import json

from nova import exception, objects
from nova.virt import fake


class LabDriver(fake.MediumFakeDriver):
    def get_available_resource(self, nodename):
        shared = {"vendor_id": "8086", "product_id": "0a54", "dev_type": "type-PCI", "numa_node": 0, "label": "fake"}
        devices = [{"address": f"0000:8{bus}:00.0", "parent_addr": None, **shared} for bus in "abcd"]
        return super().get_available_resource(nodename) | {"pci_passthrough_devices": json.dumps(devices)}

    def spawn(self, context, instance, *arguments, **options):
        super().spawn(context, instance, *arguments, **options)
        _describe_devices(context, instance)

    def attach_interface(self, context, instance, *arguments, **options):
        super().attach_interface(context, instance, *arguments, **options)
        _describe_devices(context, instance)

    def attach_volume(self, context, connection_info, instance, *arguments, **options):
        super().attach_volume(context, connection_info, instance, *arguments, **options)
        _describe_devices(context, instance)
        instance.save()

    def detach_interface(self, context, instance, vif):
        if instance.metadata.get("guest") == "stubborn":  # one that does not release its NICs
            raise exception.DeviceDetachFailed(device=vif["id"], reason="the guest keeps it")
        super().detach_interface(context, instance, vif)
        _describe_devices(context, instance, without=vif["id"])


def _describe_devices(context, instance, without=None):
    """What the libvirt driver does for meta_data.json, but with no bus or address, since no guest exists."""
    nics = objects.VirtualInterfaceList.get_by_instance_uuid(context, instance.uuid)
    disks = objects.BlockDeviceMappingList.get_by_instance_uuid(context, instance.uuid)
    devices = [
        objects.NetworkInterfaceMetadata(mac=nic.address.partition("/")[0], tags=[nic.tag])
        for nic in nics
        if nic.tag and nic.uuid != without
    ]
    devices += [objects.DiskMetadata(serial=disk.volume_id, tags=[disk.tag]) for disk in disks if disk.tag]
    instance.device_metadata = objects.InstanceDeviceMetadata(devices=devices)


fake.LabDriver = LabDriver  # Nova looks for a driver only below nova.virt
