"""TPMs, PCI aliases, and the limits that only a host's virt driver checks."""

from __future__ import annotations

from ....codes import Code
from ....values import as_integer
from ...registry.quotas import VMWARE_RESOURCES
from .guest import Guest

TPM_VERSION = "hw:tpm_version"
TPM_MODEL = "hw:tpm_model"
_ALIAS = "pci_passthrough:alias"
# What libvirt takes besides 0 and, for the quota, a negative number.
_LIBVIRT_RANGES = {"quota:cpu_period": (1000, 1_000_000), "quota:cpu_quota": (1000, 17_592_186_044_415)}


def check_tpm(guest: Guest) -> None:
    if guest.either(TPM_VERSION) == "1.2" and guest.either(TPM_MODEL) == "tpm-crb":
        cause = f"{guest.setting(TPM_MODEL)} does not exist for TPM 1.2"
        guest.refuse(Code.TPM_MODEL, TPM_MODEL, cause, f"Use tpm-tis, or set {TPM_VERSION}=2.0.", "tpm-tis")


def pci_requests(guest: Guest) -> list[tuple[str, int]]:
    """Each alias with its count, for a guest that has passed the check."""
    pairs = (request.partition(":") for request in guest.specs[_ALIAS].split(",")) if _ALIAS in guest.specs else ()
    return [(name.strip(), as_integer(count) or 0) for name, _, count in pairs]


def check_pci_aliases(guest: Guest) -> None:
    for request in guest.specs[_ALIAS].split(",") if _ALIAS in guest.specs else ():
        name, _, count = request.partition(":")
        if not name.strip() or as_integer(count) is None:
            cause = f"{request.strip()!r} in {guest.setting(_ALIAS)} is not an ALIAS:COUNT pair"
            guest.refuse(Code.PCI_ALIAS, _ALIAS, cause, "Give each alias its own count.")
        elif as_integer(count) == 0:
            guest.warn(Code.NO_EFFECT, _ALIAS, f"{_ALIAS} asks for 0 of {name.strip()}. Raise the count, or remove it.")


def check_driver_limits(guest: Guest) -> None:
    amounts = {key: as_integer(value) or 0 for key, value in guest.specs.items() if key.startswith("quota:")}
    if not amounts:
        return
    for key, (least, most) in _LIBVIRT_RANGES.items():
        if amounts.get(key, 0) > 0 and not least <= amounts[key] <= most:
            text = f"libvirt refuses {guest.setting(key)} when the guest starts. Use {least} to {most} microseconds."
            guest.warn(Code.DRIVER_REFUSES, key, text)
    for key in amounts:
        if key.startswith("quota:disk_total_") and amounts[key]:
            for other in (key.replace("total", "read"), key.replace("total", "write")):
                if amounts.get(other):
                    text = f"libvirt refuses {key} together with {other}. Limit the total, or each direction."
                    guest.warn(Code.DRIVER_REFUSES, key, text)
        elif key.endswith("_shares_share") and amounts[key] and key[6:-13] in VMWARE_RESOURCES:
            level = key.removesuffix("share") + "level"
            if guest.specs.get(level, "custom") != "custom":
                text = f"the VMware driver refuses {key} with {guest.setting(level)}. Set the level to custom."
                guest.warn(Code.DRIVER_REFUSES, key, text)
