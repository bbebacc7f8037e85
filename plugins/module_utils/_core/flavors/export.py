"""A live cloud as a catalog."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..cloud import Cloud
from ..codes import Code
from ..findings import Finding, as_dicts, silence
from ..plan import Run, matches_any
from ..services.nova import Nova
from .access import with_access
from .check import Checker
from .model import Flavor, from_nova


def live_flavors(nova: Nova, names: Sequence[str] | None) -> list[Flavor]:
    flavors = sorted(map(from_nova, nova.flavors()), key=lambda flavor: flavor.name)
    return [flavor for flavor in flavors if names is None or matches_any(flavor.name, names)]


def partial_view(cloud: Cloud) -> list[Finding]:
    text = "other projects' private flavors and all access lists are left out. Use a token with the admin role."
    return [] if cloud.is_admin else [Finding(Code.INCOMPLETE_LISTING, None, text, subject="flavors")]


def export(
    cloud: Cloud, names: Sequence[str] | None, checker: Checker, ignored: frozenset[Code], run: Run
) -> dict[str, Any]:
    nova = Nova(cloud)
    flavors = live_flavors(nova, names)
    if cloud.is_admin:
        flavors = list(with_access(nova, run, flavors).values())
    keys = {key for flavor in flavors for key in flavor.extra_specs or ()}
    return {
        "changed": False,
        "flavors": [flavor.as_entry() for flavor in flavors],
        "unregistered_keys": sorted(key for key in keys if not checker.registry.find(key)),
        "findings": as_dicts(silence([*partial_view(cloud), *checker.check_all(flavors)], ignored)),
    }
