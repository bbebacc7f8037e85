"""A cloud's hosts, and what a user asks for beside a flavor."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ..services.nova_aggregates import Aggregate
from .hardware.api import Hardware
from .images import BootImage

Hosts = Set[int]  # positions in Fleet.hosts
Fact = TypeVar("Fact", bound=Hashable)

LIBVIRT, IRONIC = "QEMU", "ironic"  # as hypervisor_type has them


class Service(NamedTuple):
    is_up: bool = True
    is_disabled: bool = False
    disabled_reason: str = ""
    is_forced_down: bool = False
    is_cell_down: bool = False


class Reading(NamedTuple):
    """What compute_host_info saw on a host."""

    hardware: Hardware | None = None
    has_cells: bool = False  # False if they could not be told
    guest_kinds: tuple[tuple[str, ...], ...] | None = None  # each an architecture, a hypervisor and a mode
    used_memory_mb: int | None = None
    gaps: tuple[str, ...] = ()
    failure: str = "was not read"


class Host(NamedTuple):
    """One compute node. Bare metal nodes share their service host."""

    name: str
    uuid: str
    service_host: str
    service: Service | None = None  # None, like the next, if Nova did not show it
    hypervisor: Mapping[str, Any] | None = None
    reading: Reading = Reading()

    @property
    def kind(self) -> str | None:
        return self.hypervisor and self.hypervisor["hypervisor_type"]  # type: ignore[return-value]

    @property
    def cpu_info(self) -> Mapping[str, Any]:
        return (self.hypervisor or {}).get("cpu_info") or {}


class Fleet:
    """`aggregates` is None if Nova did not show them. `gaps` are sentences on what else it did not show."""

    def __init__(
        self,
        hosts: Iterable[Host],
        aggregates: Sequence[Aggregate] | None,
        default_zone: str = "nova",
        gaps: Sequence[str] = (),
    ) -> None:
        self.hosts = sorted(hosts, key=lambda host: host.name)
        self.everyone = frozenset(range(len(self.hosts)))
        self.aggregates = aggregates
        self.default_zone = default_zone
        self.gaps = gaps
        self._groups: dict[Hashable, dict[Any, set[int]]] = {}

    def grouped(self, name: Hashable, fact: Callable[[Host], Fact]) -> Mapping[Fact, Hosts]:
        """Hosts that agree on a fact are judged once. `name` stands for the fact in every later call."""
        if name not in self._groups:
            groups = defaultdict(set)
            for position, host in enumerate(self.hosts):
                groups[fact(host)].add(position)
            self._groups[name] = dict(groups)
        return self._groups[name]

    def aggregates_of(self, host: Host) -> Sequence[Aggregate]:
        return self._memberships.get(host.service_host, ())

    def names(self, hosts: Iterable[int]) -> list[str]:
        return [self.hosts[position].name for position in sorted(hosts)]

    @cached_property
    def metadata_keys(self) -> list[str]:
        return sorted({key for aggregate in self.aggregates or () for key in aggregate.metadata})

    @cached_property
    def zones(self) -> set[str]:
        """Those that Nova's API takes, which need a service that is enabled."""
        enabled = (host for host in self.hosts if not (host.service and host.service.is_disabled))
        named = ([one.zone for one in self.aggregates_of(host) if one.zone] for host in enabled)
        return {zone for zones in named for zone in zones or [self.default_zone]}

    @cached_property
    def _memberships(self) -> dict[str, list[Aggregate]]:
        found = defaultdict(list)
        for aggregate in self.aggregates or ():
            for name in aggregate.hosts:
                found[name].append(aggregate)
        return dict(found)


class Group(NamedTuple):
    name: str
    policy: str
    most_per_host: int
    members: Mapping[str, int]  # how many each service host has


class Hints(NamedTuple):
    """With the service hosts of the servers that were named."""

    same_host: frozenset[str] | None = None
    different_host: frozenset[str] = frozenset()
    network: str | None = None
    has_query: bool = False


class Boot(NamedTuple):
    image: BootImage | None = None
    zone: str | None = None
    project: str | None = None
    from_volume: bool = False
    is_privileged: bool = False  # an admin boots it, or Nova's API has already taken it
    group: Group | None = None
    hints: Hints = Hints()
    refusal: str | None = None  # why Nova's API refuses it with any flavor, and the way out
    unchecked: tuple[str, ...] = ()
