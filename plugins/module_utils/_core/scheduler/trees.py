"""One host's providers in Placement, with what each has free."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

OWNED = "OWNER_NOVA"  # from 2026.2 on, nova-compute gives it to each provider that it manages


class Provider(NamedTuple):
    name: str
    traits: frozenset[str]
    free: Mapping[str, int]


class Tree(NamedTuple):
    root: Provider
    children: Sequence[Provider] = ()
    used_memory_mb: int = 0

    @property
    def providers(self) -> tuple[Provider, ...]:
        return self.root, *self.children

    @property
    def of_nova(self) -> list[Provider]:
        """Without those that another service, such as Cyborg, has put under the host, as far as the host tells."""
        return [one for one in self.providers if OWNED in one.traits or OWNED not in self.root.traits]

    def free(self, name: str) -> int | None:
        """The most on one provider, since an amount is never split. None if the tree has no such inventory."""
        if not self.children:
            return self.root.free.get(name)
        return max((one.free[name] for one in self.providers if name in one.free), default=None)

    @property
    def free_by_address(self) -> dict[str, int]:
        """Nova names the provider of a PCI device after its host and its address."""
        return {one.name.rpartition("_")[2].lower(): sum(one.free.values()) for one in self.children}
