"""What every rule may look at."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from ...releases import Release
from ..images import BootImage
from ..model import Boot, Fleet
from ..settings import Settings


class Context(NamedTuple):
    fleet: Fleet
    settings: Settings
    release: Release
    boot: Boot
    flavor_name: str
    specs: Mapping[str, str]
    traits_of: Callable[[int], Set[str]] = lambda host: frozenset()  # of a host's root provider, as far as known

    @property
    def image(self) -> BootImage:
        return self.boot.image or BootImage({})
