"""One reading of a cloud, and the verdicts on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from ..cloud import Cloud
from ..codes import Code
from ..errors import CloudError, InputError
from ..findings import Finding
from ..flavors.api import Checker, Flavor
from ..plan import Run
from ..releases import Release
from ..services.nova_aggregates import Aggregate
from ..services.placement import Placement
from .images import fault_of
from .inventory import Readings, read_fleet
from .model import Boot, Fleet
from .settings import Settings
from .supply import Supply
from .verdict import INVALID, Judge, Rejection, Request, Verdict
from .wording import Wording

Verdicts = Mapping[Release, "Verdict | Rejection"]


class Fit(NamedTuple):
    entries: list[dict[str, Any]]
    findings: list[Finding]
    about: dict[str, Any]  # return values that say what was assumed


class Planned(NamedTuple):
    aggregates: Sequence[Aggregate] | None = None  # all of them. None: as they are
    traits: Mapping[str, Set[str]] = {}  # all custom traits of each provider that is named, by its name or UUID
    flavors: Sequence[Flavor] = ()  # those that are new or changed, as they would be


class Fitter:
    """The checker must be permissive, and for the release that the cloud runs now."""

    def __init__(self, cloud: Cloud, checker: Checker, settings: Settings, readings: Readings, run: Run) -> None:
        self._checker, self._settings, self._run = checker, settings, run
        placement = Placement(cloud)
        providers = placement.providers({})
        self._fleet = read_fleet(cloud, providers, readings, settings)
        self._supply = Supply(placement, providers, self._fleet)

    def fit(self, flavors: Sequence[Flavor], boot: Boot, limit: int | None, ignored: Set[Code]) -> Fit:
        checker, boot = _with_image(self._checker, boot)
        judge, wording = Judge(self._fleet, self._supply, self._settings, boot), Wording(self._fleet, limit)
        entries, findings = [], [*self._own_findings(), *checker.check_image()]
        waived = ignored & {Code.NOT_IN_RELEASE}  # any other error leaves no request to send
        for flavor, verdicts in self._verdicts(judge, checker, flavors, waived):
            told = {release: wording.findings(flavor.name, verdict) for release, verdict in verdicts.items()}
            findings += checker.target.judge(told.__getitem__)
            entries.append(wording.entry(flavor.name, _kindest(verdicts)))
        return Fit(entries, findings, self._about(boot))

    def stranded(self, flavors: Sequence[Flavor], planned: Planned) -> list[Finding]:
        fleet, supply, settings = self._fleet, self._supply, self._settings
        if fleet.gaps:
            raise CloudError(fleet.gaps[0])
        before = self._verdicts(Judge(fleet, supply, settings, Boot()), self._checker, flavors)
        placed = {one.name: (one, _is_hedged(now)) for one, all_ in before if _fits(now := _kindest(all_))}
        new = {one.name for one in planned.flavors} - {one.name for one in flavors}
        for flavor in (one for one in planned.flavors if one.name in new or one.name in placed):
            placed[flavor.name] = flavor, flavor.name in placed and placed[flavor.name][1]
        aggregates = fleet.aggregates if planned.aggregates is None else planned.aggregates
        changed = Fleet(fleet.hosts, aggregates, fleet.default_zone)
        names = ((position, name) for position, host in enumerate(changed.hosts) for name in (host.name, host.uuid))
        traits = {position: planned.traits[name] for position, name in names if name in planned.traits}
        judge, wording, findings = Judge(changed, supply, settings, Boot(), traits), Wording(changed, None), []
        for flavor, verdicts in self._verdicts(judge, self._checker, [flavor for flavor, _ in placed.values()]):
            after = _kindest(verdicts)
            lead = "it is new, and {} have no host." if flavor.name in new else "it has a host now, and {} have none."
            if not _fits(after):
                for one in wording.findings(flavor.name, after):
                    text = f"{lead.format('would')} {one.text.removeprefix('no host is left. ')}"
                    findings += [one._replace(text=text)] if one.code is Code.NO_HOST else []
            elif isinstance(after, Verdict) and _is_hedged(after) and not placed[flavor.name][1]:
                stop = after.filtering.hedged[-1]
                text = f"{lead.format('may then')} {wording.told(stop, [stop])}"
                findings.append(Finding(Code.NO_HOST, stop.outcome.key, text, subject=flavor.name))
        return findings

    def _verdicts(
        self, judge: Judge, checker: Checker, flavors: Sequence[Flavor], waived: Set[Code] = frozenset()
    ) -> Iterator[tuple[Flavor, Verdicts]]:
        """One flavor at a time, since a verdict is as large as the cloud."""
        checkers = checker.by_release.items()
        requests = [{release: judge.request(flavor, one, waived) for release, one in checkers} for flavor in flavors]
        sent = (one.query for each in requests for one in each.values() if isinstance(one, Request))
        self._supply.ask_all(sent, self._run)
        for flavor, each in zip(flavors, requests):
            yield flavor, {key: judge.verdict(one) if isinstance(one, Request) else one for key, one in each.items()}

    def _own_findings(self) -> Iterator[Finding]:
        yield from self._settings.findings
        if not self._fleet.hosts:
            text = "the cloud shows no compute host, so no flavor fits. Check cloud and region_name."
            yield Finding(Code.INCOMPLETE_LISTING, None, text, subject="hosts")

    def _about(self, boot: Boot) -> dict[str, Any]:
        settings = self._settings
        assumed = {
            "The scheduler has Nova's default settings, since scheduler was not given.": not settings.is_stated,
            "The image has no property that chooses a host, since none was given.": boot.image is None,
            "The server's ports and volumes ask nothing of its host, and the project has the quota.": True,
        }
        return {
            "scheduler_source": "stated" if settings.is_stated else "assumed",
            "filters": list(settings.enabled_filters),
            "assumed": [text for text, holds in assumed.items() if holds],
        }


def _with_image(checker: Checker, boot: Boot) -> tuple[Checker, Boot]:
    if boot.image is None:
        return checker, boot
    image = boot.image.on_a_volume() if boot.from_volume else boot.image
    try:
        return checker.with_image(image.properties), boot._replace(image=image)
    except InputError as error:
        return checker, boot._replace(refusal=f"Nova cannot read the image {image.name}: {fault_of(error)}")


def _fits(verdict: Verdict | Rejection) -> bool:
    return verdict.reason is None


def _is_hedged(verdict: Verdict | Rejection) -> bool:
    """Whether filters that may not run would leave no host."""
    return isinstance(verdict, Verdict) and not verdict.filtering.left.difference(
        *(one.hosts for one in verdict.filtering.hedged)
    )


def _kindest(verdicts: Verdicts) -> Verdict | Rejection:
    """Between two releases a flavor gets the benefit of the doubt, and a warning tells of the other."""
    return min(verdicts.values(), key=lambda one: (not _fits(one), one.reason == INVALID))
