"""The versions of the host's libvirt and QEMU."""

from __future__ import annotations

import os
from typing import NamedTuple
from urllib.parse import quote

from ...errors import RackwrightError
from ...services.libvirt import Libvirt

# The monolithic daemon first: where Kolla's container has one, a virtqemud of the host is not Nova's.
_SOCKETS = ("run/libvirt/libvirt-sock-ro", "run/libvirt/virtqemud-sock-ro")


class Versions(NamedTuple):
    libvirt: tuple[int, ...]
    qemu: tuple[int, ...]

    def __str__(self) -> str:
        return "libvirt {} and QEMU {}".format(*(".".join(map(str, version)) for version in self))

    def reaches(self, least: Versions) -> bool:
        return self.libvirt >= least.libvirt and self.qemu >= least.qemu


def versions_under(root: str) -> Versions | str:
    """Or why they cannot be told."""
    sockets = [os.path.join(root, name) for name in _SOCKETS]
    failure = f"There is no socket {sockets[0]}, nor one of virtqemud."
    for socket in filter(os.path.exists, sockets):
        try:
            with Libvirt(f"qemu+unix:///system?socket={quote(os.path.abspath(socket))}") as libvirt:
                return Versions(_parts(libvirt.daemon_version()), _parts(libvirt.identity()[2]))
        except RackwrightError as error:
            failure = str(error)
    return failure


def _parts(number: int) -> tuple[int, ...]:
    return number // 1_000_000, number // 1000 % 1000, number % 1000
