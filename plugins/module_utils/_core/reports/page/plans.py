"""Each bare metal flavor's steps as a timeline."""

from __future__ import annotations

from typing import Any

from ..entries import Entry, entries_of
from .markup import BAD, GOOD, URGENCY, WARN, Html, Section, badge, folded, joined, note, some_of, tag

_CARDS_IN_VIEW = 6
_VERDICTS = {BAD: "refused", WARN: "no node", GOOD: "valid plan"}


def plans_section(given: Any) -> Section:
    flavors = entries_of(given, "plans", "Give the flavors that deploy_plan_info returned.")
    judged = [(_tone(flavor), flavor) for flavor in flavors]
    judged.sort(key=lambda pair: (URGENCY.index(pair[0]), pair[1].text("name")))
    cards = folded([_card(*pair) for pair in judged], lambda some: tag("div.cards", *some), _CARDS_IN_VIEW)
    key = tag("p.note", "Steps run from the top, by falling priority. A filled mark is a step from a deploy template.")
    figure = f"{sum(tone == GOOD for tone, _ in judged):,} of {len(judged):,}"
    return Section("Bare metal", judged[0][0], figure, "have a valid plan", joined([key, cards]))


def _tone(flavor: Entry) -> str:
    """The scheduler may pick any node that matches, so one kind of node that refuses spoils the flavor."""
    verdicts = [plan.flag("deployable") for plan in flavor.entries("plans")]
    return WARN if not verdicts else GOOD if all(verdicts) else BAD


def _card(tone: str, flavor: Entry) -> Html:
    head = tag("header", tag("h3", flavor.text("name")), badge(tone, _VERDICTS[tone]))
    plans = [_plan(plan) for plan in flavor.entries("plans")] or [tag("p", "No node matches this flavor.")]
    return tag("article", head, note(tag("code", flavor.text("resource_class"))), *plans)


def _plan(plan: Entry) -> Html:
    names = plan.names("nodes")
    available = tag("span.note", f"{plan.number('available'):,} of {len(names):,} available")
    nodes = (
        tag("p", f"On {some_of(names)} ", available) if names else tag("p", "From the site alone, for a usual node.")
    )
    if not plan.flag("deployable"):
        return joined([nodes, tag("p.refusal", "Ironic would refuse to deploy here. The findings say why.")])
    return joined([nodes, tag("ol.timeline", *map(_step, plan.entries("steps")))])


def _step(step: Entry) -> Html:
    priority = tag("span.priority", str(step.number("priority")))
    name, source = f"{step.text('interface')}.{step.text('step')}", step.text("source")
    if source == "driver":
        return tag("li", priority, tag("div", name))
    return tag("li.templated", priority, tag("div", tag("b", name), note(tag("code", source))))
