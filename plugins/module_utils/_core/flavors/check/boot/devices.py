"""TPMs and PCI aliases."""

from __future__ import annotations

from ....codes import Code
from ....values import as_integer
from .guest import Guest

TPM_VERSION = "hw:tpm_version"
TPM_MODEL = "hw:tpm_model"
_ALIAS = "pci_passthrough:alias"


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
