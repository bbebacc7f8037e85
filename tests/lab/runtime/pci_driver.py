"""Nova's fake virt driver with four made-up NVMe controllers. Claiming and burning them is Nova's own code."""

import json

from nova.virt import fake


class PciDriver(fake.MediumFakeDriver):
    def get_available_resource(self, nodename):
        shared = {"vendor_id": "8086", "product_id": "0a54", "dev_type": "type-PCI", "numa_node": 0, "label": "fake"}
        devices = [{"address": f"0000:8{bus}:00.0", "parent_addr": None, **shared} for bus in "abcd"]
        return super().get_available_resource(nodename) | {"pci_passthrough_devices": json.dumps(devices)}


fake.PciDriver = PciDriver  # Nova looks for a driver only below nova.virt
