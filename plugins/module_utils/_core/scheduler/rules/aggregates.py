"""The host filters that read the metadata of aggregates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...findings import listed
from ...releases import Release, Span
from ...spelling import closest
from ...values import shown
from ..filtering import Outcome, Rule, by_fact, crash, doubt, miss
from ..images import KNOWN_PROPERTIES
from ..model import Fleet, Host, Hosts
from .context import Context
from .operators import Condition, condition

SCOPE = "aggregate_instance_extra_specs:"
TENANT_KEY = "filter_tenant_id"
_TENANT_KEY_TAKES_A_SUFFIX = Span(Release.DALMATIAN)

Values = frozenset[str]


def values_of(fleet: Fleet, *keys: str) -> Mapping[Values, Hosts]:
    """Hosts by all that their aggregates have under these keys. A comma parts one value from the next."""

    def values(host: Host) -> Values:
        texts = (one.metadata[key] for one in fleet.aggregates_of(host) for key in keys if key in one.metadata)
        return frozenset(value.strip() for text in texts for value in text.split(","))

    return fleet.grouped(("metadata", keys), values)


def aggregate_keys(specs: Mapping[str, str]) -> list[str]:
    """The filter also takes every key that has no scope, such as group_policy."""
    return [key for key in specs if key.startswith(SCOPE) or ":" not in key]


def extra_specs(context: Context) -> Iterator[Rule]:
    fleet = context.fleet
    for key in aggregate_keys(context.specs):
        wanted = condition(context.specs[key])
        judge = partial(_spec_outcome, fleet.metadata_keys, key, context.specs[key], wanted)
        groups = values_of(fleet, key.removeprefix(SCOPE))
        yield Rule("in a matching aggregate", by_fact(groups, judge), may_crash=wanted.may_crash)


def _spec_outcome(known: Sequence[str], key: str, text: str, wanted: Condition, values: Values) -> Outcome | None:
    name, results = key.removeprefix(SCOPE), {wanted.holds(value) for value in values}
    if True in results and None not in results:
        return None
    has = f"{name}={listed(sorted(values))}"
    if True in results:
        return doubt(f"it has {has}, and Nova's filter may fail on the value that {key}={text} cannot compare")
    if None in results:
        advice = "Compare numbers only with numbers, in the flavor and in every aggregate."
        return crash(f"it has {has}, which Nova cannot compare with {shown(text)}", advice, key)
    if values:
        return miss(
            f"it has {has}, and the flavor asks for {shown(text)}", f"Change {key}, or the aggregate.", key, 0.5
        )
    if name == "group_policy":
        advice = "Nova's filter reads group_policy as metadata too. Set it on an aggregate of these hosts."
    elif name not in known and (meant := closest(name, known)):
        advice = f"Did you mean {key.removesuffix(name)}{meant}?"
    else:
        advice = f"Add a host to an aggregate that has {name}, or remove {key}."
    return miss(f"it is in no aggregate that has {name}", advice, key)


def tenants(context: Context) -> Iterator[Rule]:
    fleet, project = context.fleet, context.boot.project
    keys = [key for key in fleet.metadata_keys if key.startswith(TENANT_KEY)]
    if context.release not in _TENANT_KEY_TAKES_A_SUFFIX:
        keys = [key for key in keys if key == TENANT_KEY]

    def judge(projects: Values) -> Outcome | None:
        if not projects or project in projects:
            return None
        if project is None:
            return doubt("it is kept for certain projects, and no project was given")
        return miss(
            "it is kept for other projects", f"Add the project's ID to its aggregate's {TENANT_KEY}.", TENANT_KEY
        )

    if keys:
        yield Rule("open to the project", by_fact(values_of(fleet, *keys), judge))


def flavor_names(context: Context) -> Iterator[Rule]:
    key = "instance_type"

    def judge(names: Values) -> Outcome | None:
        if not names or context.flavor_name in names:
            return None
        return miss(f"it is kept for {listed(sorted(names), 3)}", f"Add the flavor to its aggregate's {key}.", key)

    if key in context.fleet.metadata_keys:
        yield Rule("open to the flavor", by_fact(values_of(context.fleet, key), judge))


def image_keys(context: Context) -> list[str]:
    """The filter passes over what is no property that Nova knows, and does not strip the namespace."""
    settings = context.settings
    namespace = settings.aggregate_image_properties_isolation_namespace
    start = namespace and namespace + settings.aggregate_image_properties_isolation_separator
    return [key for key in context.fleet.metadata_keys if key in KNOWN_PROPERTIES and key.startswith(start)]


def image_isolation(context: Context) -> Iterator[Rule]:
    def judge(key: str, value: str, taken: Values) -> Outcome | None:
        if not taken or value in taken:
            return None
        text = f"it is kept for images with {key}={listed(sorted(taken))}, and this one has {value}"
        return miss(text, f"Use another image, or add the value to its aggregate's {key}.", key)

    for key in image_keys(context):
        if value := context.image.value(key, context.release):
            yield Rule("open to the image", by_fact(values_of(context.fleet, key), partial(judge, key, value)))
