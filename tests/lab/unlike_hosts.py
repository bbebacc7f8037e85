"""A lab whose Nova has five unlike libvirt hosts, and the scheduler's optional filters. See docs/lab.md."""

import configparser
import json
import uuid
from dataclasses import asdict, dataclass

from .cloud import Lab

SMALL, LARGE, HUGE = 4, 2048, 1024 * 1024
NVME, GPU, PORT, UNLISTED = "8086:0a54", "10de:20b5", "8086:1528", "1b36:0010"
NO_CELL = -1


@dataclass(frozen=True)
class Device:
    address: str
    ids: str
    cell: int
    vfs: int = 0  # each is 8086:1515


@dataclass(frozen=True)
class Host:
    node: str  # libvirt's name for the host, which Placement uses
    cells: tuple  # {page size in KiB: pages} for each
    cores: int  # of one cell
    threads: int
    settings: str  # the end of its nova.conf
    devices: tuple = ()
    arch: str = "x86_64"
    cells_per_socket: int = 1
    disk_gb: int = 100


def _pages(small_gib, large_gib=0, huge_gib=0):
    return {SMALL: small_gib * HUGE // SMALL, LARGE: large_gib * HUGE // LARGE, HUGE: huge_gib}


# Until its first periodic task, a new host has the initial ratios whatever the others say. So both are set.
HOSTS = {
    "smt": Host(
        "smt.lab.test",
        (_pages(6, 2, 4), _pages(6, 4, 2)),
        cores=6,
        threads=2,
        devices=(
            *(Device(f"0000:{bus}:00.0", NVME, 0) for bus in ("1a", "1b", "1c")),
            Device("0000:8a:00.0", NVME, 1),
            Device("0000:8b:00.0", UNLISTED, 1),
        ),
        settings="""
[DEFAULT]
reserved_huge_pages = node:0,size:1GB,count:1
reserved_huge_pages = node:1,size:2048,count:512
[compute]
cpu_shared_set = 0,12,6,18
cpu_dedicated_set = 1-5,7-11,13-17,19-23,^23
[pci]
device_spec = {"vendor_id": "8086", "product_id": "0a54"}
""",
    ),
    "sriov": Host(
        "sriov",
        (_pages(4, 0, 2), _pages(4, 0, 2), _pages(4, 1), _pages(2)),
        cores=4,
        threads=1,
        cells_per_socket=2,
        disk_gb=400,
        devices=(
            Device("0000:21:00.0", PORT, 0, vfs=3),
            Device("0000:a1:00.0", PORT, 2, vfs=2),
            Device("0000:b1:00.0", PORT, 3, vfs=2),
            Device("0000:41:00.0", GPU, 1),
            Device("0000:c1:00.0", GPU, NO_CELL),
        ),
        settings="""
[DEFAULT]
cpu_allocation_ratio = 2.0
initial_cpu_allocation_ratio = 2.0
[compute]
cpu_shared_set = 0,4,12-15
cpu_dedicated_set = 1-3,5-11
[pci]
device_spec = {"address": "0000:21:00.0", "product_id": "1515"}
device_spec = {"address": {"bus": "a1", "function": "[1-7]"}}
device_spec = {"address": "0000:b1:00.0", "physical_network": "physnet1"}
device_spec = [{"vendor_id": "10de", "address": "*:41:*.*"}, {"address": "c1:00.0"}]
""",
    ),
    "legacy": Host(
        "legacy",
        (_pages(4, 2), _pages(4, 2)),
        cores=3,
        threads=2,
        settings="""
[DEFAULT]
vcpu_pin_set = 1-11,^6
initial_cpu_allocation_ratio = 1.5
""",
    ),
    "plain": Host(
        "plain",
        ({SMALL: 8 * HUGE // SMALL},),
        cores=4,
        threads=1,
        disk_gb=40,
        settings="""
[DEFAULT]
ram_allocation_ratio = 1.5
initial_ram_allocation_ratio = 1.5
reserved_host_memory_mb = 1024
""",
    ),
    "arm": Host(
        "arm",
        (_pages(8, 2),),
        cores=6,
        threads=1,
        arch="aarch64",
        settings="""
[compute]
cpu_shared_set = 1-5
""",
    ),
}

FILTERS = (
    "ComputeFilter",
    "ComputeCapabilitiesFilter",
    "ImagePropertiesFilter",
    "ServerGroupAntiAffinityFilter",
    "ServerGroupAffinityFilter",
    "AggregateInstanceExtraSpecsFilter",
    "AggregateImagePropertiesIsolation",
    "AggregateMultiTenancyIsolation",
    "AggregateTypeAffinityFilter",
    "PciPassthroughFilter",
    "NUMATopologyFilter",
)
ALIASES = (
    {"name": "nvme", "vendor_id": "8086", "product_id": "0a54", "device_type": "type-PCI"},
    {"name": "gpu", "vendor_id": "10de", "product_id": "20b5", "device_type": "type-PCI", "numa_policy": "preferred"},
    {"name": "port", "vendor_id": "8086", "product_id": "1528", "device_type": "type-PF"},
    {"name": "vf", "vendor_id": "8086", "product_id": "1515", "device_type": "type-VF", "numa_policy": "required"},
)


class UnlikeHosts(Lab):
    """`scheduler_file` is the scheduler's nova.conf, and `root(name)` is the root folder of a host."""

    def __init__(self, directory, progress=lambda message: None, pci_in_placement=False):
        nova = {
            "DEFAULT": {"host": "controller", "compute_driver": "libvirt.LabDriver"},
            "pci": {"report_in_placement": pci_in_placement},
            "filter_scheduler": {
                "enabled_filters": ",".join(FILTERS),
                "pci_in_placement": pci_in_placement,
                "track_instance_changes": False,  # or the scheduler learns of a server some time after it is active
            },
            "scheduler": {"limit_tenants_to_placement_aggregate": True, "enable_isolated_aggregate_filtering": True},
            "compute": {"consecutive_build_service_disable_threshold": 0},
        }
        super().__init__(directory, progress, {"nova": nova})
        self.scheduler_file = self.etc / "nova.conf"

    def root(self, name):
        return self.etc / "hosts" / name

    def _write_settings(self, service):
        super()._write_settings(service)
        if service.name != "nova":
            return
        settings = configparser.ConfigParser(interpolation=None, default_section="unused")
        settings.read(self.scheduler_file)
        del settings["pci"]["alias"], settings["pci"]["device_spec"]
        with open(self.scheduler_file, "w") as file:
            settings.write(file)
            file.writelines(["[pci]\n", *(f"alias = {json.dumps(alias)}\n" for alias in ALIASES)])
        for name, host in HOSTS.items():
            root = self.root(name)
            (root / "etc/nova").mkdir(parents=True)
            own = f"[DEFAULT]\nhost = {name}\nstate_path = {root}\n{host.settings}"
            (root / "etc/nova/nova.conf").write_text(self.scheduler_file.read_text() + own)
            (root / "compute_id").write_text(str(uuid.uuid4()))
            (root / "hardware.json").write_text(json.dumps(asdict(host)))
