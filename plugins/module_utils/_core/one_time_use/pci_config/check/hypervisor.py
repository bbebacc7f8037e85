"""The entries that Nova takes only on a new enough libvirt and QEMU."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....codes import Code
from ....findings import Finding
from ..hypervisor import Versions
from ..parse.entry import Entry

_TAG = "live_migratable"
_LEAST = Versions((10, 0, 0), (8, 2, 2))
_NEEDS = f"Nova does not start with {_TAG} in any entry, even if it is false, unless the host has {_LEAST} or newer."


def needing_versions(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.flag(_TAG) is not None]


def version_findings(entries: Sequence[Entry], found: Versions | str) -> Iterator[Finding]:
    """A text in place of the versions says why they are not known."""
    for entry in needing_versions(entries):
        if isinstance(found, str):
            text = f"{_NEEDS} That was not checked. {found}"
            yield Finding(Code.SUSPECT_DEVICE_SPEC, _TAG, text, subject=entry.subject)
            return
        if not found.reaches(_LEAST):
            text = f"{_NEEDS} This one has {found}. Remove the tag, or upgrade them."
            yield Finding(Code.INVALID_DEVICE_SPEC, _TAG, text, subject=entry.subject)
