"""A made-up compute host in a folder: its sysfs and its nova.conf."""

from .modules import call_module, failure_of


def device(address, vendor_id, product_id, dev_type="type-PCI", parent_addr=None):
    """In the shape that Nova's libvirt driver reports."""
    ids = {"vendor_id": vendor_id, "product_id": product_id}
    return {"address": address, **ids, "dev_type": dev_type, "parent_addr": parent_addr}


DEVICES = [
    device("0000:03:00.0", "144d", "a80a"),
    device("0000:3b:00.0", "8086", "1572", "type-PF"),
    device("0000:3b:02.0", "8086", "154c", "type-VF", "0000:3b:00.0"),
    device("0000:3b:02.1", "8086", "154c", "type-VF", "0000:3b:00.0"),
    device("0000:8a:00.0", "144d", "a80a"),
    device("0000:ca:00.0", "10de", "20b5", "type-PF"),
    device("0001:8a:00.0", "8086", "0953"),
]


class PciHost:
    def __init__(self, root, devices=DEVICES):
        self.root = root
        self.conf = root / "etc/nova/nova.conf"
        self.conf.parent.mkdir(parents=True)
        self.write("[DEFAULT]\n")
        for one in devices:
            folder = root / "sys/bus/pci/devices" / one["address"]
            folder.mkdir(parents=True)
            (folder / "vendor").write_text(f"0x{one['vendor_id']}\n")
            (folder / "device").write_text(f"0x{one['product_id']}\n")
            if one["parent_addr"]:
                (folder / "physfn").symlink_to(f"../{one['parent_addr']}")
            if one["dev_type"] == "type-PF":
                count = sum(other["parent_addr"] == one["address"] for other in devices)
                (folder / "sriov_numvfs").write_text(f"{count}\n")

    @property
    def options(self):
        return {"path": str(self.conf), "root": str(self.root)}

    def write(self, text):
        self.conf.write_bytes(text.encode())

    def read(self):
        return self.conf.read_bytes().decode()

    def run(self, **options):
        return call_module("nova_pci_config", **self.options | options)

    def converge(self, **options):
        """Check mode writes nothing and predicts the real run, after which there is nothing left to do."""
        before = self.read()
        predicted = self.run(check_mode=True, **options)
        assert self.read() == before
        result = self.run(**options)
        after = self.read()
        assert predicted == result
        assert result["changed"] == (after != before)
        assert (self.run(**options)["changed"], self.read()) == (False, after)
        return result

    def refusal(self, **options):
        """The message and the findings of a run that fails, and leaves the folder as it was."""
        before = self.conf.read_bytes(), sorted(self.conf.parent.iterdir())
        message, result = failure_of("nova_pci_config", **self.options | options)
        assert (self.conf.read_bytes(), sorted(self.conf.parent.iterdir())) == before
        return message, result.get("findings", [])
