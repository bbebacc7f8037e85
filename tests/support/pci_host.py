"""A made-up compute host in a folder: its sysfs and its nova.conf."""

import json
import re

import yaml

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


class DeployedHost:
    """Laid out as a deployment tool's source has it. `deploy` stands in for the tool, which is never run."""

    BASE = "[DEFAULT]\ntransport_url = rabbit://nova:host-secret@mq/\n"

    def __init__(self, folder, deployment, name="cmp1", pci=""):
        """`pci` is what the tool's own settings put into that section."""
        self.root, self.overrides, self.deployment, self.name = folder / name, folder / "overrides", deployment, name
        self.overrides.mkdir(exist_ok=True)
        PciHost(self.root).conf.unlink()
        (self.root / "etc/nova").rmdir()
        self.conf, self.override = {
            "kolla-ansible": ("etc/kolla/nova-compute/nova.conf", f"nova/{name}/nova-compute.conf"),
            "openstack-ansible": ("openstack/venvs/nova-32.0.0/etc/nova/nova.conf", f"host_vars/{name}.yml"),
            "edpm": ("var/lib/openstack/nova/01-nova.conf", "25-nova-one-time-use.conf"),
        }[deployment]
        self.conf, self.override = self.root / self.conf, self.overrides / self.override
        self.conf.parent.mkdir(parents=True)
        self._pci = pci
        self.conf.write_text(f"{self.BASE}[pci]\n{pci}")
        if deployment == "openstack-ansible":
            (self.root / "etc/nova").symlink_to("../openstack/venvs/nova-32.0.0/etc/nova")
            add_unit(
                self.root, "etc/systemd/system/nova-compute.service", "/openstack/venvs/nova-32.0.0/bin/nova-compute"
            )

    @property
    def options(self):
        return {"deployment": self.deployment, "root": str(self.root), "host": self.name}

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*.conf")}

    def write_override(self, text):
        self.override.parent.mkdir(parents=True, exist_ok=True)
        self.override.write_bytes(text.encode())

    def check(self, entries, **options):
        return call_module("nova_pci_config", device_spec=entries, ignore=["not-deployed"], **self.options | options)

    def as_peer(self, entries):
        return {"checked": self.check(entries)["checked"], "name": self.name, "override_dir": str(self.overrides)}

    def render(self, entries, checking=None, **options):
        checked = self.check(entries, **checking or {})["checked"]
        given = {"deployment": self.deployment, "name": self.name, "override_dir": str(self.overrides)}
        return call_module("nova_pci_override", device_spec=entries, checked=checked, **given | options)

    def deploy(self):
        text = self.override.read_text()
        if self.deployment == "edpm":
            self.conf.with_name(self.override.name).write_text(text)
            return
        if self.deployment == "openstack-ansible":
            text = f"[pci]\ndevice_spec = {yaml.safe_load(text)['nova_device_spec']}\n"
        kept = re.sub(r"^device_spec.*\n", "", self._pci, flags=re.MULTILINE)
        self.conf.write_text(f"{self.BASE}[pci]\n{kept}{text}")

    def variables(self):
        """For the inventory."""
        own = {"root": str(self.root), "host": self.name, "become": False, "override_dir": str(self.overrides)}
        own["records_dir"] = str(self.root / "records")
        local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
        return local | {"openstack_deployment": self.deployment} | {f"one_time_use_{key}": own[key] for key in own}


def add_unit(root, path, command):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(f"[Service]\nExecStart={command}\n")


def spec_lines(*entries, key="device_spec"):
    return "".join(f"{key} = {json.dumps(entry)}\n" for entry in entries)
