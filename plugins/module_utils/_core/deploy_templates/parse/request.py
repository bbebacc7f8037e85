"""What a deployment is asked for: a flavor, or a list of traits."""

from __future__ import annotations

from typing import Any

from ...errors import InputError
from ...fields import Fields, Vocabulary
from ..traits import demands_of

_FLAVOR = Vocabulary({"name": (), "extra_specs": ("properties",), "profiles": ("profile",)})


def parse_request(given: Any) -> tuple[str, tuple[str, ...]]:
    """What to call the request, and its required traits."""
    if isinstance(given, dict):
        flavor = Fields(given, _FLAVOR)
        specs = flavor.stated.get("extra_specs", {})
        if "profiles" in flavor.stated or not isinstance(specs, dict):
            raise InputError(
                "The flavor has profiles, or extra specs that are no mapping. Give all specs in a mapping."
            )
        for word, value in flavor.others.items():
            if isinstance(value, dict) and (demands_of(value).required or "extra_specs" in map(_FLAVOR.field, value)):
                raise InputError(f"The specs under {word} would not be read. Give one flavor, with extra_specs.")
        return flavor.text("name") or "the flavor", demands_of({**flavor.others, **specs}).required
    traits = [given] if isinstance(given, str) else given
    if not isinstance(traits, list) or not all(isinstance(trait, str) for trait in traits):
        raise InputError("The input is neither a flavor nor a list of traits. Give one of the two.")
    return "the request", tuple(dict.fromkeys(traits))
