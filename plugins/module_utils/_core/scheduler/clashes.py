"""Hold flavors against many images. Images that agree in what Nova's checks read are judged once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding, errors_in, listed
from ..flavors.api import Checker, Flavor
from ..values import as_text
from .admission import oversized
from .images import BootImage, fault_of

_SIZES = ("min_ram", "min_disk")
_READ = ("hw_", "trait:", "os_secure_boot")
# Common, and of no concern to any flavor
_UNREAD = ("hw_disk_bus", "hw_cdrom_bus", "hw_scsi_model", "hw_vif_model", "hw_qemu_guest_agent", "hw_rng_model")

Settings = tuple[tuple[str, str], ...]


def clashes(flavors: Sequence[Flavor], images: Sequence[BootImage], checker: Checker) -> list[Finding]:
    """One warning for each flavor and cause. A flavor that has an error of its own is left out."""
    sound = [flavor for flavor in flavors if not errors_in(checker.check(flavor))]
    found: dict[tuple[str, Code, str | None], tuple[Finding, str, set[str]]] = {}

    def note(finding: Finding, names: Sequence[str]) -> None:
        found.setdefault((finding.subject, finding.code, finding.key), (finding, names[0], set()))[2].update(names)

    unusable = []
    for settings, names in _grouped(images).items():
        try:
            with_image = checker.with_image(dict(settings))
        except InputError as error:
            text = f"Nova refuses it with any flavor: {fault_of(error)}"
            unusable += [Finding(Code.IMAGE_CONFLICT, None, text, None, f"image {name}", True) for name in names]
            continue
        for flavor in sound:
            for finding in errors_in(with_image.check(flavor)):
                note(finding, names)
    by_size = defaultdict(list)
    for image in images:
        by_size[image.size_gb].append(image)
    for alike in by_size.values():
        for finding in (one for flavor in sound for one in oversized(flavor, alike[0])):
            note(finding, [image.name for image in alike])
    return [*unusable, *(_warning(*found[key]) for key in sorted(found, key=lambda key: key[0]))]


def _grouped(images: Sequence[BootImage]) -> Mapping[Settings, list[str]]:
    groups = defaultdict(list)
    for image in sorted(images, key=lambda image: image.name):
        for settings in filter(None, _parts(image.properties)):
            groups[settings].append(image.name)
    return groups


def _parts(properties: Mapping[str, Any]) -> Iterator[Settings]:
    """Each size stands alone, or nearly every image would be a group of its own."""
    texts = sorted((name, text) for name, value in properties.items() if (text := as_text(value)) is not None)
    yield tuple(pair for pair in texts if pair[0].startswith(_READ) and pair[0] not in _UNREAD)
    yield from ((pair,) for pair in texts if pair[0] in _SIZES and pair[1] != "0")


def _warning(finding: Finding, example: str, names: set[str]) -> Finding:
    others = sorted(names - {example})
    also = f" It clashes in the same way with {listed(others)}." if others else ""
    text = f"with the image {example}, {finding.text}{also}"
    return Finding(Code.IMAGE_CONFLICT, finding.key, text, subject=finding.subject, lenient=True)
