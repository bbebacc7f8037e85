"""A flavor, whether an operator wrote it or Nova holds it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

# Nova cannot change these in place.
FIXED_FIELDS = ("id", "vcpus", "ram", "disk", "ephemeral", "swap", "rxtx_factor", "is_public")
FIELDS = ("name", *FIXED_FIELDS, "description", "extra_specs", "access")


@dataclass(frozen=True)
class Flavor:
    """None means "not stated" in a catalog, and "not asked for" in the access list of a live flavor."""

    name: str
    id: str | None = None
    vcpus: int | None = None
    ram: int | None = None
    disk: int | None = None
    ephemeral: int | None = None
    swap: int | None = None
    rxtx_factor: float | None = None
    is_public: bool | None = None
    description: str | None = None
    extra_specs: Mapping[str, str] | None = None
    access: tuple[str, ...] | None = None
    absent: bool = False

    def over(self, base: Flavor) -> Flavor:
        """`base`, with everything that this flavor states."""
        merged = replace(base, **{name: value for name in FIELDS if (value := getattr(self, name)) is not None})
        return replace(merged, access=()) if merged.is_public else merged

    def differs_from(self, other: Flavor, fields: tuple[str, ...] = FIELDS) -> list[str]:
        return [name for name in fields if getattr(self, name) != getattr(other, name)]

    def as_entry(self) -> dict[str, Any]:
        """The flavor as a catalog entry. What almost no flavor has is left out."""
        entry = {name: value for name in FIELDS if (value := getattr(self, name)) is not None}
        if self.extra_specs is not None:
            entry["extra_specs"] = dict(sorted(self.extra_specs.items()))
        if self.access is not None:
            entry["access"] = list(self.access)
        for name, usual in (("rxtx_factor", self.rxtx_factor == 1), ("access", self.is_public)):
            if usual:
                entry.pop(name, None)
        return entry


# What Nova gives a flavor that is created without these fields.
BLANK = Flavor("", None, None, None, 0, 0, 0, 1.0, True, "", {}, ())


def from_nova(body: Mapping[str, Any]) -> Flavor:
    is_public = bool(body["os-flavor-access:is_public"])
    return Flavor(
        name=body["name"],
        id=body["id"],
        vcpus=body["vcpus"],
        ram=body["ram"],
        disk=body["disk"],
        ephemeral=body["OS-FLV-EXT-DATA:ephemeral"],
        swap=body["swap"] or 0,
        rxtx_factor=float(body.get("rxtx_factor") or 1),
        is_public=is_public,
        description=(body.get("description") or "").removesuffix("\n"),  # Nova lets one through; catalogs drop it
        extra_specs=body["extra_specs"],
        access=() if is_public else None,
    )


def from_stored(entry: Any) -> Flavor:
    """The reverse of as_entry for a whole flavor, or a ValueError. Nova can hold what a catalog may not state."""
    fields = {"rxtx_factor": 1.0, **({"access": []} if entry["is_public"] else {}), **entry}
    kinds = {"name": str, "id": str, "rxtx_factor": float, "is_public": bool, "description": str}
    kinds.update(extra_specs=dict, access=list)
    if any(not isinstance(fields.get(name), kinds.get(name, int)) for name in FIELDS):
        raise ValueError(entry)
    if not all(isinstance(text, str) for text in (*fields["extra_specs"].values(), *fields["access"])):
        raise ValueError(entry)
    return Flavor(**{name: fields[name] for name in FIELDS if name != "access"}, access=tuple(fields["access"]))


def for_nova(flavor: Flavor) -> dict[str, Any]:
    return {
        "name": flavor.name,
        "id": flavor.id,
        "vcpus": flavor.vcpus,
        "ram": flavor.ram,
        "disk": flavor.disk,
        "OS-FLV-EXT-DATA:ephemeral": flavor.ephemeral,
        "swap": flavor.swap,
        "rxtx_factor": flavor.rxtx_factor,
        "os-flavor-access:is_public": flavor.is_public,
        "description": flavor.description or None,
    }
