"""Make Glance's copy of our metadefs match the registry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ...codes import Code
from ...errors import CloudError
from ...findings import Finding, Notes, listed
from ...plan import PartChange, Run
from ...releases import Target
from ...services.glance import Glance
from ..registry.lookup import Registry
from ..registry.metadefs import PREFIX, render_metadefs

_HEADER = ("namespace", "display_name", "description", "visibility", "protected")
_ASSOCIATIONS = "resource_type_associations"


def publish(
    glance: Glance, registry: Registry, target: Target, notes: Notes, run: Run, *, prune: bool
) -> dict[str, Any]:
    """Of two releases that the cloud may be, only what both have is offered."""
    by_name = {one["namespace"]: one for one in render_metadefs(registry.definitions_in(target.releases))}
    names = [name for name in glance.namespace_names() if name in by_name or (prune and name.startswith(PREFIX))]
    live = {body["namespace"]: _comparable(body) for body in run.each(glance.namespace, names) if body}
    offered, held = _keys_in(by_name.values()), _keys_in(live.values())
    doubtful = _keys_in(render_metadefs(registry.definitions_in(target.releases[-1:]))) - offered
    kept = held & doubtful if prune else held  # prune removes nothing that the cloud may have
    lacking = {key for key in kept - offered - doubtful if registry.lack(key, "", target.releases[-1])}
    notes.add(_warnings(target, doubtful - held, lacking))
    changes = []
    for name in {**by_name, **live}:
        before = live.get(name, {})
        after = _merged(before, by_name[name], kept) if name in by_name else {}
        if after != before:
            changes.append(PartChange(name, before, after))
    # One at a time: Glance creates a resource type on first use, and two first uses collide.
    return run.carry_out([[change] for change in changes], partial(_write, glance), notes.findings)


def _keys_in(namespaces: Iterable[Mapping[str, Any]]) -> set[str]:
    return {key for namespace in namespaces for key in namespace["properties"]}


def _warnings(target: Target, withheld: set[str], lacking: set[str]) -> Iterator[Finding]:
    def warning(text: str) -> Finding:
        return Finding(Code.NOT_IN_RELEASE, None, text, subject="metadefs", lenient=True)

    if withheld:
        names = listed(sorted(withheld))
        yield warning(f"the cloud is {target.label}, and not each has {names}. Set openstack_release to publish them.")
    if lacking:
        names = listed(sorted(lacking))
        yield warning(f"Glance still offers {names}, which {target.label} lacks. Set prune to remove them.")


def _comparable(body: Mapping[str, Any]) -> dict[str, Any]:
    properties = body.get("properties", {})
    return {
        **{field: body[field] for field in (*_HEADER, "owner") if field in body},
        _ASSOCIATIONS: [{"name": association["name"]} for association in body.get(_ASSOCIATIONS, ())],
        "properties": {key: {k: v for k, v in one.items() if k != "name"} for key, one in properties.items()},
    }


def _merged(found: Mapping[str, Any], wanted: Mapping[str, Any], kept_keys: set[str]) -> dict[str, Any]:
    """An operator's own choice of visibility and protection stands."""
    kept = {field: found[field] for field in ("visibility", "protected", "owner") if field in found}
    properties = {key: one for key, one in found.get("properties", {}).items() if key in kept_keys}
    associations = found.get(_ASSOCIATIONS, [])
    return {
        **wanted,
        **kept,
        _ASSOCIATIONS: associations + [one for one in wanted[_ASSOCIATIONS] if one not in associations],
        "properties": {**properties, **wanted["properties"]},
    }


def _write(glance: Glance, change: PartChange) -> None:
    for done, request in enumerate(_requests(glance, change)):
        try:
            request()
        except CloudError as error:
            if done:
                error.result["changed"] = True
            raise


def _requests(glance: Glance, change: PartChange) -> Iterator[Callable[[], object]]:
    name, before, after = change.name, change.before, change.after
    if not after:
        yield partial(glance.delete_namespace, name)
    elif not before:
        yield partial(glance.create_namespace, after)
    else:
        if any(before.get(field) != after[field] for field in _HEADER):
            header = {field: after[field] for field in (*_HEADER, "owner") if field in after}
            yield partial(glance.update_namespace, header)
        for association in after[_ASSOCIATIONS][len(before[_ASSOCIATIONS]) :]:
            yield partial(glance.associate, name, association)
        for key, definition in after["properties"].items():
            if before["properties"].get(key) != definition:
                yield partial(glance.put_property, name, key, definition, exists=key in before["properties"])
        for key in before["properties"].keys() - after["properties"].keys():
            yield partial(glance.delete_property, name, key)
