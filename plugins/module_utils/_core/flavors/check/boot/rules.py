"""Will it boot? Every value that reaches these rules has passed the rule of its extra spec."""

from __future__ import annotations

from ....releases import Release
from ...model import Flavor
from .devices import check_pci_aliases, check_tpm
from .guest import Guest
from .hypervisor import check_hypervisor
from .image import Image
from .image_fit import check_image
from .memory import check_encryption, check_locked_memory, check_page_size
from .numa import NODES, check_numa
from .pinning import POLICY, check_pinning
from .request import check_request
from .topology import check_topology


def try_boot(flavor: Flavor, image: Image | None, release: Release) -> tuple[Guest, dict[str, str]]:
    """The guest with its findings, and the settings that are in force although no extra spec states them."""
    guest = Guest(flavor, image, release)
    pinning = check_pinning(guest)
    has_numa_layout = check_numa(guest, check_page_size(guest), pinning.is_pinned)
    check_locked_memory(guest)
    check_encryption(guest)
    check_topology(guest)
    check_tpm(guest)
    check_pci_aliases(guest)
    check_hypervisor(guest, pinning.is_pinned)
    check_request(guest, pinning)
    if image:
        check_image(guest, image)
    implied = {POLICY: pinning.policy, NODES: "1" if has_numa_layout else None}
    return guest, {key: value for key, value in implied.items() if value}
