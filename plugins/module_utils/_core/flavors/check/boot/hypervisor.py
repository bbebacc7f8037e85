"""What the API and the scheduler let through, and a host then refuses: Nova's virt driver, libvirt or QEMU.

A guest is taken to be x86 unless its image or a required trait says otherwise.
"""

from __future__ import annotations

import re

from ....codes import Code
from ....releases import Release, Span
from ....values import as_integer, shown
from ...registry.quotas import VMWARE_RESOURCES
from .devices import TPM_VERSION
from .guest import Guest
from .memory import ENCRYPTION

_MODE, _BITS = "hw:maxphysaddr_mode", "hw:maxphysaddr_bits"
_IOMMU, _SOUND, _USB, _REDIRECTED = "hw:viommu_model", "hw:sound_model", "hw:usb_model", "hw:redirected_usb_ports"
_SERIAL_PORTS, _SHARES = "hw:serial_port_count", "quota:cpu_shares"

_X86 = ("x86_64", "i686", "amd64", "i386", "i486", "i586", "x86_32", "x86_32p")
_ARCHITECTURE_TRAITS = {f"trait:HW_ARCH_{name.upper()}": name for name in ("aarch64", "ppc64le", "s390x", "riscv64")}
_LEAST_BITS, _COMMON_BITS, _MOST_BITS = 32, 46, 52
_MOST_VCPUS_WITHOUT_IOMMU, _MOST_VCPUS_OF_OLDER_QEMU = 255, 288
_MOST_SERIAL_PORTS = 3
_LEAST_SHARES, _MOST_SHARES = 2, 10_000  # the first of cgroup v1, the second of v2
# What libvirt takes besides 0 and, for the CPU quota, a negative number.
_RANGES = {
    "quota:cpu_period": (1000, 1_000_000),
    "quota:cpu_quota": (1000, 2**44 - 1),
    **{
        f"quota:disk_{direction}_{unit}_sec": (1, 10**15)
        for direction in ("read", "write", "total")
        for unit in ("bytes", "iops")
    },
}
_RNG_RATE = ("hw_rng:rate_bytes", "hw_rng:rate_period")
# Nova's validator reads these as Python does, and its driver then hands libvirt the text.
_PASSED_AS_TEXT = re.compile(r"quota:(disk_(read|write|total)_(bytes|iops)_sec|vif_(in|out)bound_(average|peak|burst))")
_C_NUMBER = re.compile(r"[ \t\n]*\+?[0-9]+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECS_IN_XML = Span(Release.FLAMINGO)


def check_hypervisor(guest: Guest, is_pinned: bool) -> None:
    host = _Host(guest, is_pinned)
    for check in (_address_width, _iommu, _many_vcpus, _sound, _usb, _serial_ports, _secure_boot, _local_encryption):
        check(guest, host)
    _random_numbers(guest, host)
    _text_in_xml(guest, host)
    amounts = {key: as_integer(value) or 0 for key, value in guest.specs.items() if key.startswith("quota:")}
    if amounts:
        _libvirt_quotas(guest, host, amounts)
        _vmware_shares(guest, host, amounts)


class _Host:
    """What the flavor and the image tell of the hosts that can get the server."""

    def __init__(self, guest: Guest, is_pinned: bool) -> None:
        self._guest, self._is_pinned = guest, is_pinned
        stated = guest.properties.get("hw_emulation_architecture") or guest.properties.get("hw_architecture")
        required = (name for key, name in _ARCHITECTURE_TRAITS.items() if guest.specs.get(key) == "required")
        self.architecture = (stated or next(required, _X86[0])).lower()
        self.is_x86 = self.architecture in _X86
        self.machine = guest.properties.get("hw_machine_type")
        self.lacks_q35 = self.machine is not None and "q35" not in self.machine

    def may_refuse(self, key: str, text: str, suggestion: str | None = None) -> None:
        self._guest.warn(Code.DRIVER_REFUSES, key, text, suggestion)

    def refuses(self, key: str, cause: str, fix: str, suggestion: str | None = None) -> None:
        """For what every libvirt host refuses. Other drivers ignore the key, and they may get the server."""
        guest = self._guest
        if self._is_pinned or guest.either(_MODE) or guest.either(TPM_VERSION) or guest.is_on(ENCRYPTION):
            guest.refuse(Code.LIBVIRT_REFUSES, key, cause, fix, suggestion)
        else:
            self.may_refuse(key, f"{cause}, so no libvirt host can boot this flavor. {fix}", suggestion)


def _address_width(guest: Guest, host: _Host) -> None:
    mode, bits = guest.either(_MODE), as_integer(guest.either(_BITS))
    if not mode:
        return
    if not host.is_x86:
        cause = f"libvirt takes {guest.setting(_MODE)} only for x86, and the guest is {host.architecture}"
        host.refuses(_MODE, cause, "Remove it.")
    elif mode == "passthrough":
        if bits:
            cause = f"libvirt refuses {guest.setting(_BITS)} with {guest.setting(_MODE)}"
            host.refuses(_BITS, cause, "Remove the bits, or set the mode to emulate.")
    elif not bits:
        text = f"libvirt 9.0 refuses {guest.setting(_MODE)} without {_BITS}, and the newer ones pick a width. Set it."
        host.may_refuse(_MODE, text)
    elif bits < _LEAST_BITS:
        text = f"QEMU refuses {guest.setting(_BITS)}, unless it takes the host's width, as with host-passthrough."
        host.may_refuse(_BITS, f"{text} Use {_LEAST_BITS} to {_MOST_BITS}.")
    elif bits > _MOST_BITS:
        host.refuses(_BITS, f"no x86 CPU has {guest.setting(_BITS)}", f"Use {_LEAST_BITS} to {_MOST_BITS}.")
    elif bits < (needed := _bits_for(guest.flavor.ram or 0, host)):
        text = (
            f"{guest.setting(_BITS)} leaves no room for the guest's RAM and PCI devices, which newer QEMU refuses. "
            f"Use {needed} or more."
        )
        host.may_refuse(_BITS, text, str(needed))
    elif bits > _COMMON_BITS:
        text = (
            f"libvirt refuses {guest.setting(_BITS)} on a host whose CPU has fewer, and many have only "
            f"{_COMMON_BITS}. Compare with the address sizes that lscpu shows on the hosts."
        )
        host.may_refuse(_BITS, text)


def _bits_for(ram_mib: int, host: _Host) -> int:
    """QEMU moves the RAM that does not fit below 4 GiB above it, and puts a window for PCI devices after that."""
    split_from, below, window = (3584, 3072, 2048) if host.lacks_q35 else (2816, 2048, 32768)
    above = ram_mib - below if ram_mib >= split_from else 0
    end = 4096 + -(-above // 1024) * 1024 + window
    return 20 + (end - 1).bit_length()


def _iommu(guest: Guest, host: _Host) -> None:
    model = guest.either(_IOMMU)
    if not model:
        return
    setting, fix = guest.setting(_IOMMU), "Use intel, with hw_machine_type=q35 on the image."
    if not host.is_x86:
        text = f"libvirt refuses {setting} for {host.architecture}, because Nova adds settings that only x86 has."
        host.may_refuse(_IOMMU, f"{text} Remove it.")
    elif model == "smmuv3":
        host.may_refuse(_IOMMU, f"{setting} is Arm's IOMMU, which x86 hosts refuse. {fix}", "intel")
    elif model == "virtio":
        host.refuses(_IOMMU, f"Nova gives {setting} the settings of Intel's IOMMU, which libvirt refuses", fix, "intel")
    elif model == "auto":
        text = f"{setting} means virtio from libvirt 8.3 on, and libvirt refuses the settings that Nova gives it."
        host.may_refuse(_IOMMU, f"{text} {fix}", "intel")
    elif host.lacks_q35:
        text = f"libvirt hosts refuse an IOMMU on the image's hw_machine_type={host.machine}. Use q35 on the image."
        host.may_refuse(_IOMMU, text)
    elif not host.machine:
        text = f"{setting} boots only on a q35 machine, and Nova's default is pc."
        guest.warn(Code.IMAGE_NEEDED, _IOMMU, f"{text} Set hw_machine_type=q35 on the image, or on the hosts.")


def _many_vcpus(guest: Guest, host: _Host) -> None:
    vcpus = guest.vcpus or 0
    if vcpus <= _MOST_VCPUS_WITHOUT_IOMMU or not host.is_x86:
        return
    if as_integer(guest.specs.get("resources:VCPU")) == 0 and "resources:PCPU" not in guest.specs:
        return  # bare metal
    if not guest.either(_IOMMU):
        text = (
            f"x86 hosts start more than {_MOST_VCPUS_WITHOUT_IOMMU} vCPUs only on a q35 machine with an IOMMU, which "
            f"older libvirt does not add. Set {_IOMMU}=intel, and hw_machine_type=q35 on the image."
        )
        host.may_refuse("vcpus", text)
    elif vcpus > _MOST_VCPUS_OF_OLDER_QEMU:
        text = f"older QEMU, such as 7.2, starts at most {_MOST_VCPUS_OF_OLDER_QEMU} vCPUs."
        host.may_refuse("vcpus", f"{text} Compare with maxCpus in virsh capabilities on the hosts.")


def _sound(guest: Guest, host: _Host) -> None:
    model = guest.either(_SOUND)
    if model == "pcspk":
        text = f"libvirt 9.0 cannot start {guest.setting(_SOUND)} on QEMU 7.1 or later, and only x86 has it. Use ich9."
        host.may_refuse(_SOUND, text, "ich9")
    elif model == "sb16" and not host.is_x86:
        host.may_refuse(_SOUND, f"{guest.setting(_SOUND)} needs the ISA bus of x86. Use ich9.", "ich9")


def _usb(guest: Guest, host: _Host) -> None:
    has_controller = guest.either(_USB) not in (None, "none")
    advice = (
        "needs a USB controller, which a guest gets unasked only on a host that gives it a USB tablet, as with VNC. "
        f"Set {_USB}=qemu-xhci."
    )
    if guest.either(_SOUND) == "usb" and not has_controller:
        host.may_refuse(_SOUND, f"{guest.setting(_SOUND)} {advice}")
    if as_integer(guest.either(_REDIRECTED)):
        more = "" if has_controller else f" It also {advice}"
        text = "boots only on hosts with [spice]enabled, and the scheduler does not look for those."
        host.may_refuse(_REDIRECTED, f"{guest.setting(_REDIRECTED)} {text} Keep the flavor to them.{more}")


def _serial_ports(guest: Guest, host: _Host) -> None:
    from_image = as_integer(guest.twin(_SERIAL_PORTS))
    count = from_image or as_integer(guest.specs.get(_SERIAL_PORTS)) or 0
    if count > _MOST_SERIAL_PORTS and host.architecture != "s390x":
        setting = f"the image's hw_serial_port_count={count}" if from_image else guest.setting(_SERIAL_PORTS)
        text = f"hosts with [serial_console]enabled refuse {setting}, and the others ignore it."
        host.may_refuse(_SERIAL_PORTS, f"{text} Use {_MOST_SERIAL_PORTS} or fewer.", str(_MOST_SERIAL_PORTS))


def _secure_boot(guest: Guest, host: _Host) -> None:
    key, is_uefi = "os:secure_boot", guest.properties.get("hw_firmware_type") == "uefi"
    if guest.either(key) == "required" and is_uefi and host.is_x86 and host.lacks_q35:
        text = f"x86 hosts have no firmware for {guest.setting(key)} on the image's hw_machine_type={host.machine}."
        host.may_refuse(key, f"{text} Use q35 on the image.")


def _local_encryption(guest: Guest, host: _Host) -> None:
    key = "hw:ephemeral_encryption"
    if guest.is_on(key):
        text = f"no disk backend of Nova's libvirt driver offers {guest.setting(key)}, so no such host is chosen."
        host.may_refuse(key, f"{text} Remove it, and use encrypted volumes.")


def _random_numbers(guest: Guest, host: _Host) -> None:
    """Nova leaves the rate out unless it has both halves."""
    rate = {key: as_integer(guest.specs[key]) or 0 for key in _RNG_RATE if key in guest.specs}
    is_allowed = "hw_rng:allowed" not in guest.specs or guest.is_on("hw_rng:allowed")
    if len(rate) == len(_RNG_RATE) and all(rate.values()) and is_allowed:
        for key in (key for key, amount in rate.items() if amount >= 2**32):
            host.refuses(key, f"libvirt cannot hold {guest.setting(key)}", f"Use {2**32 - 1} or less.")


def _text_in_xml(guest: Guest, host: _Host) -> None:
    for key, value in guest.specs.items() if guest.release in _SPECS_IN_XML else ():
        if found := _NOT_IN_XML.search(value):
            cause = f"Nova copies {key} into the domain's XML, which cannot hold its character {found[0]!a}"
            host.refuses(key, cause, "Remove that character.")


def _libvirt_quotas(guest: Guest, host: _Host, amounts: dict[str, int]) -> None:
    def report(key: str, cause: str, fix: str, suggestion: str | None = None) -> None:
        if key.startswith("quota:cpu_"):
            host.refuses(key, cause, fix)
        else:  # a server can do without the device
            device = "a local disk" if key.startswith("quota:disk_") else "a port"
            host.may_refuse(key, f"{cause}, so no libvirt host can boot a server with {device}. {fix}", suggestion)

    for key, amount in amounts.items():
        least, most = _RANGES.get(key, (amount, amount))
        if _PASSED_AS_TEXT.fullmatch(key) and not _C_NUMBER.fullmatch(guest.specs[key]):
            report(key, f"libvirt cannot read {key}={shown(guest.specs[key])}", f"Write {amount}.", str(amount))
        elif amount > 0 and not least <= amount <= most:
            report(key, f"libvirt refuses {guest.setting(key)}", f"Use {least} to {most}.")
        for other in (key.replace("total", "read"), key.replace("total", "write")):
            if key.startswith("quota:disk_total_") and amount and amounts.get(other):
                report(key, f"libvirt refuses {key} together with {other}", "Limit the total, or each direction.")
    if amounts.get(_SHARES) and not _LEAST_SHARES <= amounts[_SHARES] <= _MOST_SHARES:
        text = (
            f"hosts may refuse {guest.setting(_SHARES)}, by their libvirt and cgroup version. "
            f"Use {_LEAST_SHARES} to {_MOST_SHARES}, which all take."
        )
        host.may_refuse(_SHARES, text)


def _vmware_shares(guest: Guest, host: _Host, amounts: dict[str, int]) -> None:
    for resource in VMWARE_RESOURCES:
        key, level = f"quota:{resource}_shares_share", f"quota:{resource}_shares_level"
        if amounts.get(key) and guest.specs.get(level, "custom") != "custom":
            host.may_refuse(
                key, f"the VMware driver refuses {key} with {guest.setting(level)}. Set the level to custom."
            )
