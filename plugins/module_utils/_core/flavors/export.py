"""A live cloud as a catalog."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..cloud import Cloud
from ..codes import Code
from ..errors import RackwrightError
from ..findings import Finding, as_dicts, silence
from ..plan import Run, matches_any
from ..services.nova import Listing, Nova
from .access import with_access
from .check import Checker
from .model import Flavor, from_nova
from .records import records_in


def live_flavors(cloud: Cloud, nova: Nova, names: Sequence[str] | None) -> tuple[list[Flavor], list[Finding]]:
    """The flavors, and what the listing may lack."""
    listing = nova.listing()
    live = {flavor.name: flavor for flavor in map(from_nova, listing.flavors)}
    chosen = [live[name] for name in sorted(live) if names is None or matches_any(name, names)]
    return chosen, [*partial_view(cloud), *_unfinished(listing, live, names)]


def _unfinished(listing: Listing, live: Mapping[str, Flavor], names: Sequence[str] | None) -> Iterator[Finding]:
    try:
        records = records_in(listing.internal)
    except RackwrightError as error:
        yield Finding(Code.REPLACEMENT_RESUMED, None, f"a replacement may be open. {error}", subject="flavors")
        return
    text = (
        "a replacement or creation of this flavor is open, so here it may be missing, or lack specs or access. "
        "Run site or the flavors module to finish it, then read the cloud again."
    )
    for name, record in sorted(records.items()):
        if record.is_unfinished(live.get(name)) and (names is None or matches_any(name, names)):
            yield Finding(Code.REPLACEMENT_RESUMED, None, text, subject=name)


def partial_view(cloud: Cloud) -> list[Finding]:
    text = "other projects' private flavors and all access lists are left out. Use a token with the admin role."
    return [] if cloud.is_admin else [Finding(Code.INCOMPLETE_LISTING, None, text, subject="flavors")]


def export(
    cloud: Cloud, names: Sequence[str] | None, checker: Checker, ignored: frozenset[Code], run: Run
) -> dict[str, Any]:
    nova = Nova(cloud)
    flavors, caveats = live_flavors(cloud, nova, names)
    if cloud.is_admin:
        flavors = list(with_access(nova, run, flavors).values())
    keys = {key for flavor in flavors for key in flavor.extra_specs or ()}
    return {
        "changed": False,
        "flavors": [flavor.as_entry() for flavor in flavors],
        "unregistered_keys": sorted(key for key in keys if not checker.registry.find(key)),
        "findings": as_dicts(silence([*caveats, *checker.check_all(flavors)], ignored)),
    }
