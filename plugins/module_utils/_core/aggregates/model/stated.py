"""What an operator states of aggregates and of hosts' traits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...findings import Finding
from ...locations import Origin
from ...plan import matches_any
from ...services.nova_aggregates import ZONE, Aggregate


@dataclass(frozen=True)
class StatedAggregate:
    """None means "not stated". An empty zone says that there is none."""

    name: str
    zone: str | None = None
    hosts: tuple[str, ...] | None = None  # names and shell patterns
    metadata: Mapping[str, str] | None = None  # without the zone
    purge_hosts: bool = True
    absent: bool = False

    def over(self, base: Aggregate, hosts: frozenset[str]) -> Aggregate:
        """`base`, with everything that this entry states. `hosts` are those that its names stand for."""
        zone = self.zone or base.zone
        metadata = {**(base.metadata if self.metadata is None else self.metadata), **({ZONE: zone} if zone else {})}
        is_whole = self.hosts is not None and self.purge_hosts
        return base._replace(hosts=hosts if is_whole else base.hosts | hosts, metadata=metadata)


class Catalog(NamedTuple):
    aggregates: Sequence[StatedAggregate] = ()
    findings: Sequence[Finding] = ()
    origins: Sequence[Origin] = ()
    passed_over: frozenset[str] = frozenset()  # what may be names of aggregates, in parts that were not read

    @property
    def present(self) -> list[StatedAggregate]:
        return [one for one in self.aggregates if not one.absent]


@dataclass(frozen=True)
class Assignment:
    """A host has to meet both `hosts` and `aggregate`, as far as they are stated."""

    subject: str
    hosts: tuple[str, ...] | None
    aggregate: str | None
    traits: frozenset[str]
    state: str

    def applied_to(self, traits: frozenset[str]) -> frozenset[str]:
        return {"present": traits | self.traits, "absent": traits - self.traits}.get(self.state, self.traits)

    def removes_any_of(self, patterns: Sequence[str]) -> list[str]:
        return sorted(one for one in self.traits if matches_any(one, patterns)) if self.state == "absent" else []


class Assignments(NamedTuple):
    assignments: Sequence[Assignment] = ()
    findings: Sequence[Finding] = ()
    origins: Sequence[Origin] = ()

    @property
    def given(self) -> frozenset[str]:
        """The traits that some host is to have."""
        return frozenset(trait for one in self.assignments if one.state != "absent" for trait in one.traits)
