"""Nova's fake virt driver, with four made-up NVMe controllers, and with disks and device tags as under libvirt."""

import json

from nova import exception, objects
from nova.compute import vm_states
from nova.virt import fake
from nova.virt.libvirt.driver import LibvirtDriver


class LabDriver(fake.MediumFakeDriver):
    # A disk's name tells its bus. Without these, Nova calls every disk sdX.
    default_root_device_name = LibvirtDriver.default_root_device_name
    default_device_names_for_instance = LibvirtDriver.default_device_names_for_instance
    get_device_name_for_instance = LibvirtDriver.get_device_name_for_instance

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

    def detach_volume(self, context, connection_info, instance, mountpoint, **options):
        disks = objects.BlockDeviceMappingList.get_by_instance_uuid(context, instance.uuid)
        _unplug(instance, mountpoint, {disk.device_name: disk.disk_bus for disk in disks}.get(mountpoint))
        super().detach_volume(context, connection_info, instance, mountpoint, **options)

    def detach_interface(self, context, instance, vif):
        _unplug(instance, vif["id"])
        super().detach_interface(context, instance, vif)
        _describe_devices(context, instance, without=vif["id"])


def _unplug(instance, device, bus=None):
    """A server with the metadata guest=stubborn releases nothing. What a failure leaves behind shows on the node."""
    is_kept = bus in ("sata", "ide") or instance.metadata.get("guest") == "stubborn"
    if is_kept and instance.vm_state != vm_states.STOPPED:
        raise exception.DeviceDetachFailed(device=device, reason="the guest keeps it")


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
