"""Flavors that Nova's API and scheduler take, and what a host with libvirt 9.0 and QEMU 7.2 then does with each."""

from typing import NamedTuple

from .modules import findings

ERROR, WARNING = "error", "warning"
Q35, PC = {"hw_machine_type": "q35"}, {"hw_machine_type": "pc"}
EMULATE, PASSTHROUGH = {"hw:maxphysaddr_mode": "emulate"}, {"hw:maxphysaddr_mode": "passthrough"}
BITS, IOMMU, SOUND, USB = "hw:maxphysaddr_bits", "hw:viommu_model", "hw:sound_model", "hw:usb_model"
REDIRECTED, SERIAL = "hw:redirected_usb_ports", "hw:serial_port_count"
PINNED = {"hw:cpu_policy": "dedicated"}
ONE_BOOKED = {"resources:VCPU": "1"}  # so that the scheduler lets a large guest onto a small host
NOT_INTEL, NO_USB, NO_SPICE = "doesn't support additional attributes", "USB is disabled", "without spice graphics"
# These flavors pass libvirt's validation, and then fail for what only this node lacks.
NO_KVM, NO_CGROUP = LAB_ONLY = "eim=on requires", "cgroup cpu is required"
# Nova's settings, by what they give a guest.
HOSTS = {
    "plain": "[vnc]\nenabled = false\n",
    "vnc": "[vnc]\nenabled = true\n[serial_console]\nenabled = true\n",
    "spice": "[vnc]\nenabled = false\n[spice]\nenabled = true\n",
}


class Case(NamedTuple):
    specs: dict
    verdict: str | None  # of the checker
    refusal: str | None  # words of the host. None: it boots
    image: dict = {}  # noqa: RUF012
    host: str = "plain"
    vcpus: int = 1
    ram: int = 64
    has_port: bool = False

    def __str__(self):
        settings = [f"{key}={value!a}".replace("'", "") for key, value in (self.specs | self.image).items()]
        return ",".join([self.host, f"{self.vcpus}x{self.ram}", *settings, *["port"] * self.has_port])

    def findings(self, **options):
        flavor = {"name": "f", "vcpus": self.vcpus, "ram": self.ram, "disk": 1, "extra_specs": self.specs}
        own = {"allow": ["our:*"], "ignore": ["misleading-value"], "image_properties": self.image}
        return findings([flavor], **own | options)

    def checked(self):
        severities = {one["severity"] for one in self.findings()}
        return ERROR if ERROR in severities else WARNING if severities else None


def boots(specs, verdict=None, **more):
    return Case(specs, verdict, None, **more)


def disk(**limits):
    return {f"quota:disk_{name}_sec": str(amount) for name, amount in limits.items()}


def rng(amount, period):
    return {"hw_rng:rate_bytes": str(amount), "hw_rng:rate_period": str(period)}


CASES = (
    boots({}),
    boots(PINNED),
    boots({}, ram=1),
    # The width of addresses
    Case(EMULATE, WARNING, "bits= must be specified"),
    Case({}, WARNING, "bits= must be specified", {"hw_maxphysaddr_mode": "emulate"}),
    boots(EMULATE, image={"hw_maxphysaddr_bits": "36"}),
    boots(EMULATE | {BITS: "36"}),
    boots(PASSTHROUGH),
    Case(PASSTHROUGH | {BITS: "36"}, ERROR, "cannot be used with mode='passthrough'"),
    Case(PASSTHROUGH, ERROR, "cannot be used with mode='passthrough'", {"hw_maxphysaddr_bits": "36"}),
    Case(EMULATE | {BITS: "31"}, WARNING, "between 32 and 52"),
    Case(EMULATE | {BITS: "53"}, ERROR, "address bits cannot exceed"),
    boots(EMULATE | {BITS: "32"}, WARNING, image=PC),
    boots(EMULATE | {BITS: "33"}, image=PC),
    Case(EMULATE | {BITS: "33"}, WARNING, "phys-bits too low", PC, ram=6144),
    boots(EMULATE | {BITS: "33"}, image=PC, ram=5120),
    Case(EMULATE | {BITS: "35"}, WARNING, "phys-bits too low", Q35),
    boots(EMULATE | {BITS: "36"}, image=Q35),
    # The IOMMU, and the vCPUs that need one
    Case({IOMMU: "smmuv3"}, WARNING, NOT_INTEL, Q35),
    Case({IOMMU: "virtio"}, WARNING, NOT_INTEL, Q35),
    Case({IOMMU: "virtio"} | PINNED, ERROR, NOT_INTEL, Q35),
    Case({IOMMU: "auto"}, WARNING, NOT_INTEL, Q35),
    Case({}, WARNING, NOT_INTEL, Q35 | {"hw_viommu_model": "virtio"}),
    Case({IOMMU: "intel"}, WARNING, "machine type pc"),
    Case({IOMMU: "intel"}, WARNING, "machine type pc", PC),
    Case({IOMMU: "intel"}, None, NO_KVM, Q35),
    Case(ONE_BOOKED, WARNING, "machine type limit 255", PC, vcpus=256),
    Case(ONE_BOOKED, WARNING, "extended interrupt mode", Q35, vcpus=256),
    Case(ONE_BOOKED | {IOMMU: "intel"}, WARNING, "machine type limit 288", Q35, vcpus=289),
    boots(ONE_BOOKED, image=PC, vcpus=255),
    # Sound and USB
    Case({SOUND: "pcspk"}, WARNING, "-soundhw: invalid option"),
    Case({}, WARNING, "-soundhw: invalid option", {"hw_sound_model": "pcspk"}),
    *(boots({SOUND: model}) for model in ("sb16", "es1370", "ac97", "ich6", "ich9")),
    Case({SOUND: "usb"}, WARNING, NO_USB),
    Case({SOUND: "usb", USB: "none"}, WARNING, NO_USB),
    boots({SOUND: "usb", USB: "qemu-xhci"}),
    boots({SOUND: "usb"}, WARNING, host="vnc"),
    boots({USB: "nec-xhci"}),
    Case({REDIRECTED: "1"}, WARNING, NO_USB),
    Case({REDIRECTED: "1", USB: "qemu-xhci"}, WARNING, NO_SPICE),
    Case({REDIRECTED: "1", USB: "qemu-xhci"}, WARNING, NO_SPICE, host="vnc"),
    Case({REDIRECTED: "1"}, WARNING, NO_USB, host="spice"),
    boots({REDIRECTED: "15", USB: "qemu-xhci"}, WARNING, host="spice"),
    boots({REDIRECTED: "0"}),
    # Serial ports
    Case({SERIAL: "4"}, WARNING, "serial port exceeds 3", host="vnc"),
    Case({}, WARNING, "serial port exceeds 3", {"hw_serial_port_count": "4"}, host="vnc"),
    boots({SERIAL: "3"}, host="vnc"),
    boots({SERIAL: "8"}, image={"hw_serial_port_count": "2"}, host="vnc"),
    boots({SERIAL: "4"}, WARNING),
    # Limits
    *(
        Case(disk(**{f"total_{unit}": 9000, f"{direction}_{unit}": 5000}), WARNING, "cannot be set at the same time")
        for direction in ("read", "write")
        for unit in ("bytes", "iops")
    ),
    boots(disk(total_bytes=9000, read_iops=5000, write_iops=5000)),
    boots(disk(total_iops=0, read_iops=5000)),
    Case(disk(read_bytes=10**15 + 1), WARNING, "throttle limit"),
    Case(disk(total_iops=2**64), WARNING, "must be an integer"),
    boots(disk(read_bytes=10**15)),
    Case(disk(write_iops="1_000"), WARNING, "must be an integer"),
    Case(disk(write_iops="1000 "), WARNING, "must be an integer"),
    boots(disk(write_iops=" +1000")),
    Case({"quota:vif_inbound_average": "1_000"}, WARNING, "could not convert bandwidth", has_port=True),
    boots({"quota:vif_inbound_average": "1_000"}, WARNING),
    Case({"quota:cpu_period": "999"}, WARNING, "must be in range"),
    Case({"quota:cpu_period": "1000001"} | PINNED, ERROR, "must be in range"),
    Case({"quota:cpu_quota": "999"}, WARNING, "must be in range"),
    Case({"quota:cpu_quota": str(2**44)}, WARNING, "must be in range"),
    Case({"quota:cpu_period": "1000", "quota:cpu_quota": str(2**44 - 1)}, None, NO_CGROUP),
    Case({"quota:cpu_period": "1000000", "quota:cpu_quota": "-1", "quota:cpu_shares": "2"}, None, NO_CGROUP),
    Case({"quota:cpu_shares": "262145"}, WARNING, "must be in range"),
    Case({"quota:cpu_shares": "1"}, WARNING, "must be in range"),
    Case(rng(2**32, 1000), WARNING, "RNG rate bytes"),
    Case(rng(1000, 2**32), WARNING, "RNG rate period"),
    boots(rng(2**32 - 1, 2**32 - 1)),
    boots(rng(2**32, 0)),
    boots(rng(2**32, 1000) | {"hw_rng:allowed": "false"}),
    # The rest
    Case({"our:note": "a\x1bb"}, WARNING, "XML compatible"),
    boots({"our:note": "<a & \tb>"}),
    Case({"hw:ephemeral_encryption": "true"}, WARNING, "No valid host"),
    boots({"hw:watchdog_action": "pause", "hw:boot_menu": "true", "hw:pmu": "true", "hw:hide_hypervisor_id": "true"}),
    boots({"hw:watchdog_action": "none", "hw:pmu": "false"}, image=Q35),
    boots({"hw:mem_page_size": "small", "hw:numa_nodes": "1"}),
    boots({"hw:virtio_packed_ring": "true"}, has_port=True),
    boots(ONE_BOOKED | {"hw:cpu_sockets": "1", "hw:cpu_threads": "3"}, vcpus=6),
)
