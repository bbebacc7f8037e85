"""Flavors against a site's aggregates and host traits. The cloud may have more of both, so a gap is only a warning."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from ...codes import Code
from ...findings import Finding, listed
from ...services.nova_aggregates import ZONE
from ...spelling import closest, did_you_mean
from ...standard_names import CUSTOM
from ...values import shown
from ..model.isolation import REQUIRED, TRAIT
from ..model.stated import Assignments, Catalog
from .catalog import SCOPE

Matcher = Callable[[str, str], bool]  # whether a value of an aggregate meets that of a spec, with its operator


class StatedHosts:
    """`other_traits` are those that the site gives to anything but a compute host."""

    def __init__(
        self, catalog: Catalog, assignments: Assignments, other_traits: Collection[str], meets: Matcher
    ) -> None:
        self._catalog, self._assignments, self._meets = catalog, assignments, meets
        self._traits, self._other_traits = sorted(assignments.given), other_traits
        self._values: dict[str, set[str]] = defaultdict(set)
        self._on_hosts: dict[str, set[str]] = defaultdict(set)
        for aggregate in catalog.present:
            zone = {ZONE: aggregate.zone} if aggregate.zone else {}
            for key, text in {**(aggregate.metadata or {}), **zone}.items():
                values = [value.strip() for value in text.split(",")]
                self._values[key].update(values)
                self._on_hosts[key].update(() if aggregate.hosts == () and aggregate.purge_hosts else values)
        self._verdicts: dict[tuple[str, str], Finding | None] = {}

    def findings(self, specs: Mapping[str, str]) -> Iterator[Finding]:
        for spec in specs.items():
            if spec not in self._verdicts:
                self._verdicts[spec] = self._of_spec(*spec) if spec[0].startswith(SCOPE) else self._of_trait(*spec)
            yield from filter(None, [self._verdicts[spec]])

    def of_aggregates(self) -> Iterator[Finding]:
        for aggregate in self._catalog.present:
            found = (self._of_trait(*pair) for pair in (aggregate.metadata or {}).items())
            yield from (finding.within("metadata").about(aggregate.name) for finding in found if finding)

    def of_assignments(self) -> Iterator[Finding]:
        present, stated = ([one.name for one in some] for some in (self._catalog.present, self._catalog.aggregates))
        for one in self._assignments.assignments:
            if one.aggregate and one.aggregate not in present:
                meant = closest(one.aggregate, present)
                if one.aggregate in stated:
                    text = f"the site deletes the aggregate {one.aggregate}. Choose the hosts in another way."
                    yield Finding(Code.UNKNOWN_RESOURCE, "aggregate", text, subject=one.subject)
                elif meant:
                    text = f"the site has no aggregate {one.aggregate}. Did you mean {meant}?"
                    yield Finding(Code.UNKNOWN_RESOURCE, "aggregate", text, meant, one.subject, lenient=True)

    def _of_spec(self, spec: str, wanted: str) -> Finding | None:
        key = spec.removeprefix(SCOPE)
        if not self._catalog.present or any(self._meets(value, wanted) for value in self._on_hosts.get(key, ())):
            return None
        if key not in self._values:
            near = closest(key, sorted(self._values))
            meant = SCOPE + near if near else None
            fix = did_you_mean(meant, "Add it to the metadata of one, unless the cloud has another that has it.")
            return Finding(Code.UNMATCHED_SPEC, spec, f"no aggregate of the site has the key {key}. {fix}", meant)
        values = sorted(self._values[key])
        if any(self._meets(value, wanted) for value in values):
            text = f"each aggregate of the site whose {key} matches {shown(wanted)} has no hosts. Give it some."
            return Finding(Code.UNMATCHED_SPEC, spec, text)
        meant = self._corrected(wanted, values)
        fix = did_you_mean(meant, f"They have {listed(values)}.")
        return Finding(
            Code.UNMATCHED_SPEC, spec, f"no aggregate of the site has a {key} of {shown(wanted)}. {fix}", meant
        )

    def _corrected(self, wanted: str, values: list[str]) -> str | None:
        """The whole value, or one word after an operator. A number is no slip for another."""
        words = wanted.split()
        guesses = [closest(wanted, values)]
        for index, word in enumerate(words[1:], 1):
            near = closest(word, values)
            guesses.append(" ".join([*words[:index], near, *words[index + 1 :]]) if near else None)
        usable = (one for one in guesses if one and any(self._meets(value, one) for value in values))
        return None if words and words[-1].replace(".", "").isdigit() else next(usable, None)

    def _of_trait(self, key: str, value: str) -> Finding | None:
        """Only a near miss: provider.yaml, or a device, may give a trait that the site does not name."""
        scope, _, trait = key.partition(":")
        is_asked = scope.startswith(TRAIT[:-1]) and value == REQUIRED and trait.startswith(CUSTOM)
        if not is_asked or trait in self._traits or trait in self._other_traits:
            return None
        near = closest(trait.removeprefix(CUSTOM), [one.removeprefix(CUSTOM) for one in self._traits])
        meant = f"{scope}:{CUSTOM}{near}"
        text = f"the site gives no host the trait {trait}. Did you mean {meant}?"
        return Finding(Code.UNPROVIDED_TRAIT, key, text, meant) if near else None
