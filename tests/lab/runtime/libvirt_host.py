"""Nova's real libvirt driver on Nova's own fake libvirt, for the hardware that a host's hardware.json describes.

What that libvirt would tell another client is kept in the host's folder libvirt/. Servers get no disks.
"""

import json
import os
import sys
import types
from pathlib import Path
from unittest import mock

import nova.tests
from nova import filesystem
from nova.pci import utils as pci_utils
from nova.virt import libvirt as drivers
from nova.virt.libvirt import driver, host

# The package's __init__ would import all of Nova's fixtures, and the test tools that they need.
fixtures = sys.modules["nova.tests.fixtures"] = types.ModuleType("nova.tests.fixtures")
fixtures.__path__ = [str(Path(nova.tests.__file__).with_name("fixtures"))]

from nova.tests.fixtures import libvirt as fake  # noqa: E402
from nova.tests.fixtures import libvirt_data  # noqa: E402

GUESTS = {"x86_64": ("i686", "x86_64"), "aarch64": ("aarch64",)}


class Domain(fake.Domain):
    """Keeps the XML as Nova wrote it, of which the fake would forget the pages and the guest's cells."""

    def __init__(self, connection, xml):
        super().__init__(connection, xml)
        self._xml, self._file = xml, connection.folder / "domains" / f"{self.name()}.json"
        self._publish()

    def XMLDesc(self, flags):
        return self._xml

    def createWithFlags(self, flags):
        super().createWithFlags(flags)
        self._publish()

    def destroy(self):
        super().destroy()
        self._publish()

    def shutdown(self):
        self.destroy()

    def undefine(self):
        super().undefine()
        self._file.unlink()

    def _publish(self):
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps({"xml": self._xml, "active": bool(self.isActive())}))
        draft.replace(self._file)


class Connection(fake.Connection):
    def __init__(self, folder, hardware):
        super().__init__(
            "qemu:///system", hostname=hardware["node"], host_info=_machine(hardware), pci_info=_devices(hardware)
        )
        self.folder = folder
        (folder / "domains").mkdir(parents=True)

    def defineXML(self, xml):
        domain = Domain(self, xml)
        self._vms[domain.name()] = domain
        return domain

    def publish(self):
        answers = {
            "getCapabilities": self.getCapabilities(),
            "getHostname": self.getHostname(),
            "getCPUMap": self.getCPUMap(),
            "getType": self.getType(),
            "getVersion": self.getVersion(),
            "baselineCPU": self.baselineCPU([], 0),
            "devices": [device.XMLDesc(0) for device in self.pci_info.devices.values()],
        }
        (self.folder / "host.json").write_text(json.dumps(answers))


class LabDriver(driver.LibvirtDriver):
    def _nothing(self, *arguments, **options):
        pass

    _connect_volume = _disconnect_volume = _ensure_console_log_for_instance = _nothing
    _register_undefined_instance_details = manage_image_cache = _nothing

    def _create_image(self, *arguments, **options):
        return False, False

    def _get_guest_storage_config(self, *arguments, **options):
        return []

    def _get_local_gb_info(self):
        return {"total": self.disk_gb, "used": 0, "free": self.disk_gb}

    def delete_instance_files(self, instance):
        return True

    def get_host_uptime(self):
        return "up"

    def get_volume_connector(self, instance):
        return {"host": instance.host, "ip": "127.0.0.1", "initiator": "iqn.2000-01.test.lab"}


def install(folder):
    """Make this process that host."""
    hardware = json.loads((folder / "hardware.json").read_text())
    stand_ins = fake.LibvirtFixture()
    stand_ins.setUp()
    stand_ins.mock_uname.return_value = os.uname()._replace(machine=hardware["arch"])
    libvirt_data.CAPABILITIES_GUEST = {arch: libvirt_data.CAPABILITIES_GUEST[arch] for arch in GUESTS[hardware["arch"]]}
    connection = Connection(folder / "libvirt", hardware)
    connection.publish()
    ports = {device["address"] for device in hardware["devices"] if device["vfs"]}
    pci_utils.is_physical_function = lambda *parts: "{}:{}:{}.{}".format(*parts) in ports
    host.Host.get_connection = lambda _: connection
    host.Host.has_cpu_controller = host.Host._has_cgroupsv1_cpu_controller = lambda _: True
    host.Host._has_cgroupsv2_cpu_controller = lambda _: True
    mock.patch.object(filesystem, "SYS", str(folder / "sys")).start()
    LabDriver.disk_gb = hardware["disk_gb"]
    drivers.LabDriver = LabDriver  # Nova looks for a driver only below nova.virt
    sys.addaudithook(_keep_off_this_machine)


def _keep_off_this_machine(event, arguments):
    if event == "subprocess.Popen" or (event == "open" and str(arguments[0]).startswith(("/sys/", "/dev/"))):
        raise RuntimeError(f"a made-up host may not use {arguments[0]}")


def _machine(hardware):
    cells, cores, threads = len(hardware["cells"]), hardware["cores"], hardware["threads"]
    pages = [[(int(size), count) for size, count in cell.items()] for cell in hardware["cells"]]
    machine = fake.HostInfo(cells, 1, cores, threads, mempages=[fake.create_mempages(sizes) for sizes in pages])
    for cell, sizes in zip(machine.numa_topology.cells, pages, strict=True):
        cell.memory = sum(size * count for size, count in sizes)
        for cpu in cell.cpus:  # numbered as Linux does: the first thread of every core, then the second
            core, thread = divmod(cpu.id, threads)
            cpu.id, cpu.socket_id = core + thread * cells * cores, cell.id // hardware["cells_per_socket"]
            cpu.siblings = {core + one * cells * cores for one in range(threads)}
    machine.arch = hardware["arch"]
    machine.kB_mem = sum(cell.memory for cell in machine.numa_topology.cells) // 1024  # getInfo gives MiB
    return machine


def _devices(hardware):
    devices = fake.HostPCIDevicesInfo(num_pci=0, num_pfs=0, num_vfs=0)
    for group, device in enumerate(hardware["devices"]):
        bus, vfs = int(device["address"].split(":")[1], 16), device["vfs"]
        vendor, product = device["ids"].split(":")
        same = {"bus": bus, "slot": 0, "iommu_group": group, "numa_node": device["cell"], "vend_id": vendor}
        devices.add_device("PF" if vfs else "PCI", function=0, prod_id=product, vf_ratio=vfs or None, **same)
        for function in range(1, vfs + 1):
            devices.add_device("VF", function=function, vf_ratio=vfs, parent=(bus, 0, 0), **same)
    return devices
