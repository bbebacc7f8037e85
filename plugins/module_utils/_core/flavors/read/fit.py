"""Which hosts can take a flavor now, and if none, what rules them out?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...findings import Finding, errors_in
from ...plan import Run
from ...releases import NEWEST, Release
from ...services.placement import Placement
from ..check.boot.guest import Guest
from ..check.boot.image import Image
from ..check.boot.pinning import check_pinning
from ..check.boot.request import host_traits, request_groups
from ..check.checker import Checker
from ..check.one_release import ReleaseChecker
from ..model import BLANK, Flavor

USUAL_LIMIT = 1000  # of candidates for one flavor
_SHARING = "MISC_SHARES_VIA_AGGREGATE"
_CAVEATS = {"PCPU": " Nova may fall back to the VCPU of a host that sets neither cpu_dedicated_set nor cpu_shared_set."}


class Demand(NamedTuple):
    kind: str  # resource, trait or forbidden_trait
    name: str
    amount: int | None = None
    group: str | None = ""  # None: of the compute host itself

    @property
    def term(self) -> str:
        return {"resource": f"{self.name}:{self.amount}", "trait": self.name}.get(self.kind, f"!{self.name}")

    def __str__(self) -> str:
        wording = {"resource": f"{self.amount} of {self.name} free", "trait": f"the trait {self.name}"}
        return wording.get(self.kind, f"the absence of the trait {self.name}")


class Request(NamedTuple):
    demands: tuple[Demand, ...]
    group_policy: str | None

    def query(self) -> dict[str, str]:
        terms = defaultdict(list)
        for demand in self.demands:
            stem = "resources" if demand.kind == "resource" else "required"
            terms["root_required" if demand.group is None else stem + demand.group].append(demand.term)
        query = {name: ",".join(values) for name, values in terms.items()}
        return {**query, "group_policy": self.group_policy} if self.group_policy else query

    def without(self, demand: Demand) -> Request | None:
        """None if Placement would refuse the rest."""
        rest = tuple(other for other in self.demands if other != demand)
        with_resources = {other.group for other in rest if other.kind == "resource"}
        is_valid = with_resources and all(other.group in (None, *with_resources) for other in rest)
        return self._replace(demands=rest) if is_valid else None


def request_of(flavor: Flavor, image: Image | None, release: Release = NEWEST) -> Request:
    guest = Guest(flavor.over(BLANK), image, release)
    demands = []
    for suffix, group in sorted(request_groups(guest, check_pinning(guest)).items()):
        demands += [Demand("resource", name, amount, suffix) for name, amount in sorted(group.resources.items())]
        demands += [Demand("trait", name, None, suffix) for name in sorted(group.required)]
        demands += [Demand("forbidden_trait", name, None, suffix) for name in sorted(group.forbidden)]
    for trait in host_traits(guest):
        demands.append(Demand("forbidden_trait" if trait[0] == "!" else "trait", trait.lstrip("!"), None, None))
    return Request(tuple(demands), guest.specs.get("group_policy"))


class Verdict(NamedTuple):
    hosts: Sequence[str] = ()
    truncated: bool = False
    blockers: Sequence[Demand] = ()
    reason: str | None = None  # undefined, unavailable or combination


class Fitter:
    def __init__(self, placement: Placement, limit: int) -> None:
        self._placement = placement
        self._limit = limit
        self._names = {provider["uuid"]: provider["name"] for provider in placement.providers({})}
        self._defined = {"resource": placement.resource_classes(), "trait": placement.traits()}
        self._offered: dict[tuple[str, str], bool] = {}

    def verdict(self, request: Request) -> Verdict:
        undefined = [one for one in request.demands if one.name not in self._defined[one.kind.rpartition("_")[2]]]
        if undefined:
            return Verdict(blockers=undefined, reason="undefined")
        answer = self._placement.candidates({**request.query(), "limit": str(self._limit)})
        if answer["allocation_requests"]:
            return Verdict(self._hosts(answer), len(answer["allocation_requests"]) >= self._limit)
        unavailable = [demand for demand in request.demands if not self._is_offered(demand)]
        if unavailable:
            return Verdict(blockers=unavailable, reason="unavailable")
        return Verdict(blockers=self._smallest_conflict(request), reason="combination")

    def _hosts(self, answer: dict[str, Any]) -> list[str]:
        summaries = answer["provider_summaries"]
        used = {uuid for candidate in answer["allocation_requests"] for uuid in candidate["allocations"]}
        roots = {summaries[uuid]["root_provider_uuid"] for uuid in used if _SHARING not in summaries[uuid]["traits"]}
        return sorted(self._names.get(root, root) for root in roots)

    def _is_offered(self, demand: Demand) -> bool:
        if demand.kind == "forbidden_trait" and not self._names:
            return True  # in a cloud with no host, the resources say it all
        question = "resources" if demand.kind == "resource" else "required", demand.term
        if question not in self._offered:
            self._offered[question] = bool(self._placement.providers(dict([question])))
        return self._offered[question]

    def _smallest_conflict(self, request: Request) -> Sequence[Demand]:
        """Drop each demand without which there is still no host. Traits go first, as a group needs a resource."""
        for demand in sorted(request.demands, key=lambda demand: demand.kind == "resource"):
            rest = request.without(demand)
            if rest and not self._placement.candidates({**rest.query(), "limit": "1"})["allocation_requests"]:
                request = rest
        return request.demands


def fit(
    flavors: Sequence[Flavor],
    checker: Checker,
    placement: Placement,
    run: Run,
    limit: int = USUAL_LIMIT,
    ignored: frozenset[Code] = frozenset(),
) -> tuple[list[dict[str, Any]], list[Finding]]:
    """`checker` must be permissive, and for the release that the cloud runs now."""
    fitter = Fitter(placement, limit)
    waived = ignored & {Code.NOT_IN_RELEASE}  # any other error leaves no request to send
    questions = [
        {release: _question(flavor, one, waived) for release, one in checker.by_release.items()} for flavor in flavors
    ]
    distinct = list(dict.fromkeys(one for each in questions for one in each.values() if isinstance(one, Request)))
    verdicts = dict(zip(distinct, run.each(fitter.verdict, distinct)))
    entries, findings = [], checker.check_image()
    for flavor, by_release in zip(flavors, questions):
        answers = {release: _answer(flavor.name, one, verdicts) for release, one in by_release.items()}
        findings += checker.target.judge({release: found for release, (_, found) in answers.items()}.__getitem__)
        # Between two releases the flavor gets the benefit of the doubt, and a warning tells of the other.
        verdict = min((one for one, _ in answers.values()), key=lambda one: (bool(one.reason), one.reason == "invalid"))
        entries.append(_entry(flavor.name, verdict))
    return entries, findings


def _question(flavor: Flavor, checker: ReleaseChecker, waived: frozenset[Code]) -> Request | list[Finding]:
    """A flavor with errors fits nowhere, and is not asked about."""
    errors = [*_missing_sizes(flavor), *(one for one in errors_in(checker.check(flavor)) if one.code not in waived)]
    return errors or request_of(checker.as_obeyed(flavor), checker.image, checker.release)


def _answer(
    name: str, question: Request | list[Finding], verdicts: Mapping[Request, Verdict]
) -> tuple[Verdict, Iterable[Finding]]:
    if isinstance(question, Request):
        return verdicts[question], _no_host(name, verdicts[question])
    return Verdict(reason="invalid"), question


def _entry(name: str, verdict: Verdict) -> dict[str, Any]:
    blockers = [{**demand._asdict(), "group": demand.group or None} for demand in verdict.blockers]
    details = {**verdict._asdict(), "hosts": list(verdict.hosts), "blockers": blockers}
    return {"name": name, "fits": not verdict.reason, **details}


def _missing_sizes(flavor: Flavor) -> Iterator[Finding]:
    if flavor.vcpus is None or flavor.ram is None:
        text = (
            "a flavor cannot be placed without vcpus and ram. State both, or leave the catalog out to use live flavors."
        )
        yield Finding(Code.INCOMPLETE_FLAVOR, "vcpus" if flavor.vcpus is None else "ram", text, subject=flavor.name)


def _no_host(name: str, verdict: Verdict) -> Iterable[Finding]:
    if verdict.reason == "combination":
        text = f"no one host has {' and '.join(map(str, verdict.blockers))}. Ask for less, or add such a host."
        culprit = max(verdict.blockers, key=lambda demand: demand.kind != "resource")
        return [Finding(Code.NO_HOST, culprit.name, text, subject=name)]
    undefined = "Placement does not know {0.name}, so it refuses the query. Correct the name, or create it on a host."
    template = undefined if verdict.reason == "undefined" else "no host has {0}. Ask for less, or add such a host."
    return [
        Finding(Code.NO_HOST, one.name, template.format(one) + _CAVEATS.get(one.name, ""), subject=name)
        for one in verdict.blockers
    ]
