"""Page sizes, and locked and encrypted memory."""

from __future__ import annotations

import re

from ....codes import Code
from .guest import Guest
from .image import STATELESS

PAGE_SIZE = "hw:mem_page_size"
ENCRYPTION = "hw:mem_encryption"
ENCRYPTION_MODEL = "hw:mem_encryption_model"
_LOCKED = "hw:locked_memory"
_KEYWORDS = ("small", "large", "any")
_SIZE = re.compile(r"([-+]?\d*\.?\d+)(?:([KMGTPEZYRQ])i?)?(b|bit|B)")
_POWERS = " KMGTPEZYRQ"
_SMALLEST_PAGE_KIB = 4


def check_page_size(guest: Guest) -> float | str | None:
    """The size in KiB, or a keyword. None if no size is in force."""
    stated, from_image = guest.specs.get(PAGE_SIZE), guest.twin(PAGE_SIZE)
    if from_image and stated not in ("any", "large"):
        cause = f"the image sets hw_mem_page_size={from_image}, which the flavor does not allow"
        guest.refuse_image(PAGE_SIZE, cause, f"Set {PAGE_SIZE} to any or large.")
        from_image = None
    text = from_image or stated
    if not text or text in _KEYWORDS:
        return text or None
    setting = f"the image's hw_mem_page_size={text}" if from_image else f"{PAGE_SIZE}={text}"
    size = _kibibytes(text)
    number = re.fullmatch(r"(\d+)([kKMGT])i?(b|bit|B)?", text)
    in_bytes = f"{number[1]}{number[2].upper()}B" if number else None
    if size is None:
        cause = f"{setting} passes the API, but Nova cannot read it at boot"
        guest.refuse(Code.PAGE_SIZE, PAGE_SIZE, cause, f"Write {in_bytes or 'a size such as 2MB'}.", in_bytes)
        return "any"
    if size == 0:
        guest.warn(Code.NO_EFFECT, PAGE_SIZE, f"{setting} counts as no page size. Set a size, or remove it.")
    elif text.endswith(("b", "bit")):
        advice = f"{setting} is in bits, which makes {size:g} KiB. Write {in_bytes or 'B for bytes'}."
        guest.warn(Code.MISLEADING_VALUE, PAGE_SIZE, advice, in_bytes)
    elif size < _SMALLEST_PAGE_KIB or int(size) & (int(size) - 1):
        advice = f"{setting} means {size:g} KiB, which is no page size of a host. Write a size such as 2MB or 1GB."
        guest.warn(Code.MISLEADING_VALUE, PAGE_SIZE, advice)
    return size or None


def _kibibytes(text: str) -> float | None:
    if text.isdecimal():
        return float(text)
    match = _SIZE.fullmatch(text)
    if not match:
        return None
    size: float = float(match[1]) * 1024 ** _POWERS.index(match[2] or " ") / (1 if match[3] == "B" else 8) / 1024
    return size if abs(size) < float("inf") else None


def check_locked_memory(guest: Guest) -> None:
    if guest.is_on(_LOCKED) and not guest.either(PAGE_SIZE):
        cause = f"{guest.setting(_LOCKED)} needs a page size"
        guest.refuse(Code.LOCKED_MEMORY, _LOCKED, cause, f"Set {PAGE_SIZE}, for example to small.")


def encryption_model(guest: Guest) -> str | None:
    return (guest.either(ENCRYPTION_MODEL) or "amd-sev") if guest.is_on(ENCRYPTION) else None


def check_encryption(guest: Guest) -> None:
    model = encryption_model(guest)
    if not model:
        return
    needed = {"hw_firmware_type": "uefi"}
    if model in ("amd-sev-snp", "intel-tdx"):
        needed[STATELESS] = "true"
    if model == "intel-tdx":
        needed["hw_video_model"] = "none"
    missing = [f"{name}={value}" for name, value in needed.items() if guest.properties.get(name) != value]
    if "q35" not in guest.properties.get("hw_machine_type", "q35"):
        missing.append("hw_machine_type=q35")
    if not guest.image:
        text = (
            f"{model} memory encryption boots only q35 images with {', '.join(missing)}. Check with image_properties."
        )
        guest.warn(Code.IMAGE_NEEDED, ENCRYPTION, text)
    elif missing:
        cause = f"{model} memory encryption needs {', '.join(missing)} on the image"
        guest.refuse_image(ENCRYPTION, cause, "Set that on the image.")
