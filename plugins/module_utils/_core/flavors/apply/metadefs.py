"""Make Glance's copy of our metadefs match the registry."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...errors import CloudError
from ...findings import Finding
from ...plan import PartChange, Run
from ...services.glance import Glance
from ..registry.metadefs import PREFIX

_HEADER = ("namespace", "display_name", "description", "visibility", "protected")
_ASSOCIATIONS = "resource_type_associations"


def publish(
    glance: Glance, wanted: Sequence[Mapping[str, Any]], findings: Sequence[Finding], run: Run, *, prune: bool
) -> dict[str, Any]:
    by_name = {namespace["namespace"]: namespace for namespace in wanted}
    names = [name for name in glance.namespace_names() if name in by_name or (prune and name.startswith(PREFIX))]
    live = {body["namespace"]: _comparable(body) for body in run.each(glance.namespace, names) if body}
    changes = []
    for name in {**by_name, **live}:
        before = live.get(name, {})
        after = _merged(before, by_name[name], prune=prune) if name in by_name else {}
        if after != before:
            changes.append(PartChange(name, before, after))
    # One at a time: Glance creates a resource type on first use, and two first uses collide.
    return run.carry_out([[change] for change in changes], partial(_write, glance), findings)


def _comparable(body: Mapping[str, Any]) -> dict[str, Any]:
    properties = body.get("properties", {})
    return {
        **{field: body[field] for field in (*_HEADER, "owner") if field in body},
        _ASSOCIATIONS: [{"name": association["name"]} for association in body.get(_ASSOCIATIONS, ())],
        "properties": {key: {k: v for k, v in one.items() if k != "name"} for key, one in properties.items()},
    }


def _merged(found: Mapping[str, Any], wanted: Mapping[str, Any], *, prune: bool) -> dict[str, Any]:
    """An operator's own choice of visibility and protection stands."""
    kept = {field: found[field] for field in ("visibility", "protected", "owner") if field in found}
    associations = found.get(_ASSOCIATIONS, [])
    return {
        **wanted,
        **kept,
        _ASSOCIATIONS: associations + [one for one in wanted[_ASSOCIATIONS] if one not in associations],
        "properties": {**({} if prune else found.get("properties", {})), **wanted["properties"]},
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
