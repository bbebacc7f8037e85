"""Placement's standard traits and resource classes. Imported on first use: many catalogs name none."""

from __future__ import annotations

import re
import sys
from functools import cache

from .errors import MissingLibraryError
from .releases import ALWAYS, Release, Span
from .spelling import closest

CUSTOM = "CUSTOM_"
# By the version of os-traits that each release is pinned to. The resource classes are the same in all.
_NEW_TRAITS = {
    Release.DALMATIAN: "COMPUTE_SECURITY_(STATELESS_FIRMWARE|TPM_CRB|TPM_TIS)|HW_CPU_X86_AMD_SEV_ES",
    Release.EPOXY: "COMPUTE_NET_VIF_MODEL_IGB|COMPUTE_SECURITY_TPM_SECRET_SECURITY_.*|HW_PCI_LIVE_MIGRATABLE",
    Release.FLAMINGO: "HW_PCI_ONE_TIME_USE|COMPUTE_(SOUND|USB)_MODEL_.*",
    Release.GAZPACHO: "HW_CPU_X86_AMX(BF16|INT8|TILE)",
    Release.HIBISCUS: "HW_CPU_X86_(AMD_SEV_SNP|INTEL_TDX)|HW_NVME_.*",
}


@cache
def standard_traits() -> tuple[str, ...]:
    try:
        import os_traits
    except ImportError:
        raise MissingLibraryError("os-traits", sys.executable) from None
    return tuple(sorted(os_traits.get_traits()))


def span_of_trait(name: str) -> Span:
    """The releases whose Placement and Ironic take a standard trait."""
    return next((Span(since) for since, names in _NEW_TRAITS.items() if re.fullmatch(names, name)), ALWAYS)


@cache
def standard_resource_classes() -> tuple[str, ...]:
    try:
        import os_resource_classes
    except ImportError:
        raise MissingLibraryError("os-resource-classes", sys.executable) from None
    return tuple(os_resource_classes.STANDARDS)


def normalised(name: str) -> str:
    """Upper case with underscores, as Placement's clients turn free text into a name."""
    return re.sub(r"[^0-9A-Za-z]+", "_", name).upper()


def intended_name(typed: str, standard: tuple[str, ...]) -> str | None:
    """The standard or custom name that `typed` is a misspelling of."""
    name = normalised(typed.strip())
    if name.startswith(CUSTOM):
        return name if name != CUSTOM else None
    for prefix in (name[: name.find("_", 5) + 1], name[:7] if name.startswith("CUSTO_M") else name[:6]):
        if name[len(prefix) :] and closest(prefix, [CUSTOM], 1):
            return CUSTOM + name[len(prefix) :]
    return closest(typed, standard) or closest(name, standard)
