"""All that the rest of the collection may use of host aggregates and of the custom traits of compute hosts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..cloud import Cloud
from ..codes import Code
from ..drift import Drift
from ..errors import InputError
from ..files.documents import Document
from ..files.sources import NamedFiles, documents_in
from ..files.transfer import Files
from ..findings import Finding, Notes, errors_in, silence
from ..locations import Origin, located
from ..options import Connection, Entries, Ignoring, Names, Words, option
from ..plan import Pruning, Run
from ..services.nova_aggregates import Aggregate
from ..values import as_uuid, shown, words_in
from .apply.aggregates import Application
from .apply.host_traits import write_traits
from .check.catalog import check_catalog
from .check.flavors import StatedHosts
from .model.entries import as_entry, is_fence, is_operators
from .model.isolation import enforcers_of
from .model.stated import Assignments, Catalog
from .parse.assignments import STATES, parse_assignments
from .parse.catalog import parse_catalog
from .parse.entry import parse_aggregate
from .plan.aggregates import Plan, Policy, plan_aggregates
from .plan.drift import aggregate_drift, trait_drift
from .plan.host_traits import Choice, Members, TraitChange, TraitPolicy, kept_and_removed
from .read import LiveHosts

__all__ = [
    "Aggregate",
    "Assignments",
    "Catalog",
    "LiveHosts",
    "StatedHosts",
    "as_entry",
    "check_catalog",
    "enforcers_of",
]


@dataclass(frozen=True)
class ApplyOptions(Ignoring, Connection):
    aggregates: Any = None
    src: Words | None = None
    prune: bool = False
    prune_pattern: Names | None = None
    hold_aggregates: Names = ()
    end_holds: bool = False


@dataclass(frozen=True)
class TraitOptions(Ignoring, Connection):
    """Its lists are left to the parser, which refuses a blank name. As no traits, that would strip the hosts."""

    hosts: Words | None = None
    aggregate: str | None = None
    traits: Words | None = None
    state: str | None = option(choices=list(STATES))
    assignments: Entries | None = None
    src: Words | None = None
    prune: bool = False
    prune_pattern: Names | None = None
    keep: Names = ()
    planned_aggregates: Entries | None = None

    def single(self) -> dict[str, Any]:
        given = {"hosts": self.hosts, "aggregate": self.aggregate, "traits": self.traits, "state": self.state}
        return {name: list(one) if isinstance(one, tuple) else one for name, one in given.items() if one is not None}


@dataclass(frozen=True)
class SiteLists:
    """Both lists of a site, for what compares them with a cloud and writes nothing."""

    aggregates_src: Words | None = None
    aggregates: Any = None
    host_traits_src: Words | None = None
    host_traits: Entries | None = None
    prune_aggregates: Names = ()
    prune_host_traits: Names = ()
    keep_traits: Names = ()


def read_catalog(files: NamedFiles, inline: Any = None) -> Catalog:
    return parse_catalog(documents_in(files, "aggregates", inline))


def read_assignments(files: NamedFiles, inline: Entries | None = None) -> Assignments:
    return parse_assignments(documents_in(files, "host_traits", inline))


def apply_aggregates(options: ApplyOptions, files: Files, run: Run) -> dict[str, Any]:
    if options.aggregates is None and not files.get("src"):
        raise InputError("There is no list. Give aggregates, or src with the name of a file.")
    policy = Policy(Pruning(options.prune, options.prune_pattern), _uuids(options.hold_aggregates), options.end_holds)
    catalog = read_catalog(files.get("src", ()), options.aggregates)

    def locate(findings: Sequence[Finding]) -> list[Finding]:
        return located(findings, catalog.origins, files.get("src", ()))

    with Notes(options.ignored) as notes:
        notes.add_or_stop(locate(check_catalog(catalog)))
        policy.pruning.refuse_empty(len(catalog.present), "aggregates")
        return Application(Cloud(options), catalog, policy, notes, locate, run).result()


def assign_traits(options: TraitOptions, files: Files, run: Run) -> dict[str, Any]:
    single, documents = options.single(), documents_in(files.get("src", ()), "assignments", options.assignments)
    if single and documents:  # mutually_exclusive would also refuse a null, and an empty src
        raise InputError(f"{next(iter(single))} does not go with assignments or src. Put it into each assignment.")
    stated = parse_assignments(documents or [Document("host_traits", single)])
    policy, planned = TraitPolicy(Pruning(options.prune, options.prune_pattern), options.keep), _members(options)
    with Notes(options.ignored) as notes:
        findings = [*stated.findings, *kept_and_removed(stated.assignments, policy.keep)]
        notes.add_or_stop(located(findings, stated.origins, files.get("src", ())))
        policy.pruning.refuse_empty(len(stated.given), "traits")
        live = LiveHosts(Cloud(options), run)
        changes, findings = _plan_traits(stated, live, policy, planned)
        notes.add_or_stop(located(findings, stated.origins, files.get("src", ())))
        return write_traits(live.labels, changes, notes.findings, run)


class Outcome(NamedTuple):
    """What both lists would make of a cloud."""

    aggregates: list[Aggregate] | None  # all of them. None: no change
    traits: dict[str, frozenset[str]]  # all custom ones of each provider that changes, by its UUID
    findings: list[Finding]


class SiteHosts:
    """A site's two lists beside a cloud. One that the site lacks is not compared, and nothing is read for it."""

    def __init__(self, options: SiteLists, files: Files, live: LiveHosts, held: Names = (), ends: bool = False) -> None:
        aggregate_files, trait_files = files.get("aggregates_src", ()), files.get("host_traits_src", ())
        self._live, self._files = live, [*aggregate_files, *trait_files]
        self._has_aggregates = bool(aggregate_files) or options.aggregates is not None
        self._has_traits = bool(trait_files) or options.host_traits is not None
        self._catalog = read_catalog(aggregate_files, options.aggregates)
        self._stated = read_assignments(trait_files, options.host_traits)
        pruning, trait_pruning = (
            Pruning(bool(patterns) and is_stated, patterns)
            for patterns, is_stated in (
                (options.prune_aggregates, self._has_aggregates),
                (options.prune_host_traits, self._has_traits),
            )
        )
        self._policy = Policy(pruning, _uuids(held), ends)
        self._trait_policy = TraitPolicy(trait_pruning, options.keep_traits)

    @property
    def origins(self) -> list[Origin]:
        return [*self._catalog.origins, *self._stated.origins]

    def errors(self, ignored: frozenset[Code]) -> list[Finding]:
        """What stops the modules before they connect. A list that has any cannot be compared."""
        findings = [*check_catalog(self._catalog), *self._stated.findings]
        findings += kept_and_removed(self._stated.assignments, self._trait_policy.keep)
        for pruning, kept, things in (
            (self._policy.pruning, self._catalog.present, "aggregates"),
            (self._trait_policy.pruning, self._stated.given, "traits"),
        ):
            try:
                pruning.refuse_empty(len(kept), things)
            except InputError as error:
                findings.append(Finding(Code.INVALID_FIELD, "prune", str(error), subject=things))
        return located(errors_in(silence(findings, ignored, writing=True)), self.origins, self._files)

    def outcome(self) -> Outcome:
        plan = self._plan()
        changes, findings = list[TraitChange](), list(plan.findings if plan else ())
        if self._has_traits:
            changes, obstacles = _plan_traits(self._stated, self._live, self._trait_policy, _members_after(plan))
            findings += obstacles
        return Outcome(
            list(plan.after.values()) if plan and plan.changes else None,
            {change.node.uuid: change.after for change in changes},
            located(findings, self.origins, self._files),
        )

    def drift(self) -> Drift:
        plan = self._plan()
        drifts = [aggregate_drift(self._catalog, plan)] if plan else []
        if self._has_traits:
            hosts, choice = self._live.hosts, _choice(self._stated, self._live, _members_after(plan))
            drifts.append(trait_drift(choice, hosts, self._live.traits_of(hosts.nodes), self._trait_policy))
        differences = [one for drift in drifts for one in drift.differences]
        return Drift(differences, [one for drift in drifts for one in drift.obstacles])

    def _plan(self) -> Plan | None:
        return plan_aggregates(self._catalog, self._live, self._policy) if self._has_aggregates else None


def operators_aggregates(live: LiveHosts) -> tuple[list[Aggregate], list[Finding]]:
    """What an export states, and why it may not be what the operator had."""
    text = "a run stopped while it moved these hosts, so they may lack an aggregate here. Finish it, and export again."
    fences = [one.name for one in live.aggregates.values() if is_fence(one.name) and one.hosts]
    findings = [Finding(Code.HOST_FENCED, None, text, subject=name) for name in fences]
    return list(filter(is_operators, live.aggregates.values())), findings


def is_entry_of(entry: Mapping[str, Any], live: Aggregate) -> bool:
    """Whether applying the entry would leave the live aggregate as it is."""
    stated, findings = parse_aggregate(entry, "")
    return (
        not errors_in(findings)
        and stated.name == live.name
        and stated.over(live, frozenset(stated.hosts or ())) == live
    )


def trait_entries(live: LiveHosts) -> list[dict[str, Any]]:
    """The assignments that give the compute hosts just the custom traits that they have."""
    nodes, alike = live.hosts.nodes if live.traits_in_use else [], defaultdict(list)
    found = live.traits_of(nodes)
    for node in (node for node in nodes if found[node.uuid]):
        alike[found[node.uuid]].append(live.hosts.title(node))
    return [{"hosts": names, "traits": sorted(traits), "state": "exact"} for traits, names in alike.items()]


def _plan_traits(
    stated: Assignments, live: LiveHosts, policy: TraitPolicy, planned: Members | None
) -> tuple[list[TraitChange], list[Finding]]:
    choice = _choice(stated, live, planned)
    found = live.traits_of(live.hosts.nodes if policy.pruning.enabled else list(choice.of_node))
    return choice.changes(found, policy), choice.obstacles(policy)


def _choice(stated: Assignments, live: LiveHosts, planned: Members | None) -> Choice:
    if planned is None:
        is_needed = any(one.aggregate for one in stated.assignments)
        planned = {name: one.hosts for name, one in live.aggregates.items()} if is_needed else {}
    return Choice(stated.assignments, live.hosts, planned)


def _members_after(plan: Plan | None) -> Members | None:
    return None if plan is None else {name: one.hosts for name, one in plan.after.items()}


def _members(options: TraitOptions) -> Members | None:
    if options.planned_aggregates is None:
        return None
    if not all(isinstance(one.get("hosts"), list) and "name" in one for one in options.planned_aggregates):
        raise InputError("planned_aggregates cannot be read. Give it as the module aggregates returns it.")
    return {one["name"]: one["hosts"] for one in options.planned_aggregates}


def _uuids(entries: Iterable[str]) -> frozenset[str]:
    for entry in (entry for entry in words_in(list(entries)) if not as_uuid(entry)):
        raise InputError(f"hold_aggregates: {shown(entry)} is not a UUID. A hold knows an aggregate only by that.")
    return frozenset(filter(None, map(as_uuid, words_in(list(entries)))))
