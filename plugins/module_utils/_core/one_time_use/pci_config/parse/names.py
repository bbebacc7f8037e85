"""The resource class and the traits that Nova makes of an entry's free text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ....codes import Code
from ....errors import MissingLibraryError
from ....findings import Finding
from ....releases import Release
from ....spelling import closest
from ....standard_names import CUSTOM, normalised, span_of_trait, standard_traits
from ....values import shown

# Listed here, because the Python that Ansible uses on a compute host seldom has os-resource-classes.
STANDARD_CLASSES = (
    *("DISK_GB", "FPGA", "IPV4_ADDRESS", "MEMORY_MB", "MEM_ENCRYPTION_CONTEXT", "PCI_DEVICE", "PCPU", "PGPU"),
    *("SRIOV_NET_VF", "VCPU", "VGPU", "VGPU_DISPLAY_HEAD"),
    *(f"NUMA_{unit}" for unit in ("CORE", "MEMORY_MB", "SOCKET", "THREAD")),
    *(f"NET_BW_{way}_KILOBIT_PER_SEC" for way in ("EGR", "IGR")),
    *(f"NET_PACKET_RATE_{way}KILOPACKET_PER_SEC" for way in ("", "EGR_", "IGR_")),
)
_LOOKS_STANDARD = re.compile(r"(COMPUTE|HW|MISC|OWNER|STORAGE)_[A-Z0-9_]+")
_LEGAL = re.compile(r"CUSTOM_[A-Z0-9_]{1,248}")


def class_name(text: str) -> str:
    """Cleaning profiles use it too, so that one spelling selects the same devices in both."""
    return text.upper() if text.upper() in STANDARD_CLASSES else _custom(text)


def trait_name(text: str) -> str:
    standard = _standard_traits()
    return text if (text in standard if standard else _LOOKS_STANDARD.fullmatch(text)) else _custom(text)


def class_findings(text: str) -> Iterator[Finding]:
    if class_name(text).startswith(CUSTOM):
        # The short ones are too alike: GPU is no slip for PGPU.
        standard = closest(text, STANDARD_CLASSES, 1 if len(text) > 7 else 0)
        yield from _custom_findings("resource_class", text, standard)


def trait_findings(text: str) -> Iterator[Finding]:
    if trait_name(text).startswith(CUSTOM):
        plain = text.strip().upper()
        meant = closest(text, _standard_traits()) if _LOOKS_STANDARD.fullmatch(plain) else None
        yield from _custom_findings("traits", text, meant)


def lacked_traits(texts: Iterable[str], release: Release) -> Iterator[Finding]:
    for text in texts:
        if release not in (span := span_of_trait(text)):
            cause = f"The trait {text} {span.lacked_by(release)}, and an older Nova makes it {_custom(text)}."
            yield Finding(Code.NOT_IN_RELEASE, "traits", f"{cause} Write that name, or upgrade first.", _custom(text))


def _custom(text: str) -> str:
    name = text.upper()
    return name if name.startswith(CUSTOM) else CUSTOM + normalised(name)


def _custom_findings(key: str, text: str, standard: str | None) -> Iterator[Finding]:
    name = _custom(text)
    start = f"Nova turns {shown(text)} in {key} into {shown(name)}"
    if not _LEGAL.fullmatch(name):
        fix = f"After {CUSTOM}, give 1 to 248 letters, digits and underscores." if text else "Remove the spare comma."
        legal = normalised(name) if _LEGAL.fullmatch(normalised(name)) else None
        yield Finding(Code.INVALID_DEVICE_SPEC, key, f"{start}, which Placement refuses. {fix}", legal)
    elif text != text.strip():
        yield Finding(Code.SUSPECT_DEVICE_SPEC, key, f"{start}. Remove the space.", text.strip())
    elif standard:
        yield Finding(Code.SUSPECT_DEVICE_SPEC, key, f"{start}. Did you mean {standard}?", standard)


@cache
def _standard_traits() -> tuple[str, ...]:
    try:
        return standard_traits()
    except MissingLibraryError:
        return ()
