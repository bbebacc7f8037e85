"""Settings that a flavor and an image must agree on, and what an image needs of a flavor."""

from __future__ import annotations

from ....codes import Code
from ....releases import Release, Span
from ....values import as_boolean
from .devices import TPM_MODEL, TPM_VERSION
from .guest import Guest
from .image import STATELESS, Image
from .memory import ENCRYPTION, ENCRYPTION_MODEL

_SAME_SWITCH = ("hw:pmu", "hw:locked_memory", "hw:virtio_packed_ring", "hw:ephemeral_encryption", ENCRYPTION)
_SAME_TEXT = (
    TPM_VERSION,
    "hw:pci_numa_affinity_policy",
    "hw:maxphysaddr_mode",
    "hw:sound_model",
    "hw:usb_model",
    "os:secure_boot",
)
# Where Nova compares the flavor's switch with the image's text, so that even equal settings conflict.
_NEVER_IN_BOTH = {"hw:virtio_packed_ring": Span(until=Release.CARACAL)}
# Later releases ignore the property without UEFI.
_STATELESS_NEEDS_UEFI = Span(Release.DALMATIAN, Release.GAZPACHO)


def check_image(guest: Guest, image: Image) -> None:
    guest.findings += image.refused
    _check_agreement(guest)
    _check_sizes(guest, image)
    is_uefi = image.properties.get("hw_firmware_type") == "uefi"
    if guest.release in _STATELESS_NEEDS_UEFI and image.properties.get(STATELESS) == "true" and not is_uefi:
        cause = f"OpenStack {guest.release.number} refuses the image's {STATELESS} without hw_firmware_type=uefi"
        guest.refuse_image(STATELESS, cause, "Set that on the image, or remove the property.")


def _check_agreement(guest: Guest) -> None:
    both = {key for key in guest.specs if guest.twin(key) is not None}
    for key in (*_SAME_SWITCH, *["hw:vif_multiqueue_enabled"] * (guest.vcpus != 1)):
        if key in both and as_boolean(guest.specs[key]) != as_boolean(guest.twin(key)):
            guest.conflict(key)
        elif key in both and key in _NEVER_IN_BOTH and guest.release in _NEVER_IN_BOTH[key]:
            cause = f"OpenStack {guest.release.number} refuses {key} in both flavor and image, even with equal values"
            guest.refuse_image(key, cause, "Set it in only one of them.")
    in_use = {
        TPM_MODEL: guest.either(TPM_VERSION),
        ENCRYPTION_MODEL: guest.is_on(ENCRYPTION),
        "hw:ephemeral_encryption_format": guest.is_on("hw:ephemeral_encryption"),
    }
    for key in (*_SAME_TEXT, *(key for key, used in in_use.items() if used)):
        if key in both and guest.specs[key] != guest.twin(key):
            guest.conflict(key)
    # Nova compares the flavor's text with the image's number, so even equal counts conflict.
    if "hw:redirected_usb_ports" in both and guest.twin("hw:redirected_usb_ports") != "0":
        guest.conflict("hw:redirected_usb_ports")


def _check_sizes(guest: Guest, image: Image) -> None:
    for key, offered, name, zero_is_unlimited in (
        ("ram", guest.flavor.ram, "min_ram", False),
        ("disk", guest.flavor.disk, "min_disk", True),
        ("hw:serial_port_count", int(guest.specs.get("hw:serial_port_count", 0)), "hw_serial_port_count", True),
        ("hw_video:ram_max_mb", int(guest.specs.get("hw_video:ram_max_mb", 0)), "hw_video_ram", False),
    ):
        needed = image.number(name)
        if offered is not None and needed > offered and (offered or not zero_is_unlimited):
            guest.refuse_image(key, f"{key} is {offered}, and the image's {name} is {needed}", f"Raise {key}.")
    if guest.flavor.disk == 0:
        cause = "disk is 0, so by Nova's default policy only an admin can boot the image on this flavor"
        text = f"{cause}. Others can use it only for volume-backed servers. Give it a disk, or boot from a volume."
        guest.warn(Code.VOLUME_NEEDED, "disk", text)
