"""The flavors of a cloud, for all that only reads them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...cloud import Cloud
from ...codes import Code
from ...drift import UNMANAGED, Difference, Drift, unmanaged
from ...errors import RackwrightError
from ...findings import Finding
from ...plan import Pruning, Run, matches_any
from ...services.keystone import Keystone
from ...services.nova import Listing, Nova
from ..exact import Unstated, unstated_in
from ..model import Flavor, from_nova
from ..parse.catalog import Catalog
from ..plan import FlavorChange, name_clashes, obstacles, plan_changes
from ..records import records_in
from ..removals import unsafe_removals
from .access import Projects, with_access

_ASKED_OF_A_HOST = ("vcpus", "ram", "disk", "ephemeral", "swap", "extra_specs")


class LiveFlavors:
    """`caveats` tell what `flavors` may lack: that which the token cannot see, and flavors in mid-replacement."""

    def __init__(self, cloud: Cloud, run: Run, names: Sequence[str] | None = None) -> None:
        self._cloud, self._run, self._nova = cloud, run, Nova(cloud)
        listing = self._nova.listing()
        live = {flavor.name: flavor for flavor in map(from_nova, listing.flavors)}
        self.flavors = [live[name] for name in sorted(live) if names is None or matches_any(name, names)]
        self.caveats = [*partial_view(cloud), *_unfinished(listing, live, names)]

    def with_access(self) -> list[Flavor]:
        """With their access lists, if the token may see those."""
        return list(with_access(self._nova, self._run, self.flavors).values()) if self._cloud.is_admin else self.flavors

    def resized(self, wanted: Sequence[Flavor], pruning: Pruning, *, exact: bool = False) -> dict[str, Flavor | None]:
        """Each flavor that would ask something else of a host, as it would be. None for one that is deleted."""
        changes = plan_changes(wanted, {flavor.name: flavor for flavor in self.flavors}, {}, pruning, exact=exact)
        return {
            one.name: one.after
            for one in changes
            if not (one.before and one.after) or one.after.differs_from(one.before, _ASKED_OF_A_HOST)
        }

    def drift(self, catalog: Catalog, pruning: Pruning, *, exact: bool) -> Drift:
        wanted, sees_access = catalog.flavors, self._cloud.is_admin or exact
        live = {flavor.name: flavor for flavor in self.flavors}
        compared = [live[one.name] for one in wanted if (sees_access or one.access is not None) and one.name in live]
        live.update(with_access(self._nova, self._run, compared))
        projects = Projects(Keystone(self._cloud), self._run)
        changes = plan_changes(projects.resolved(wanted, live), live, {}, pruning, exact=exact)
        unstated = unstated_in(wanted, {**live, **{change.name: change.after for change in changes}})
        titles = projects.titles([*unstated, *(Unstated(one.name, (), _moved(one, "access")) for one in changes)])
        differences = [Difference("flavors", one.name, one.action, _differing(one, titles)) for one in changes]
        differences += [Difference("flavors", one.name, UNMANAGED, one.parts(titles)) for one in unstated]
        differences += unmanaged("flavors", live.keys() - {flavor.name for flavor in wanted}, pruning)
        findings = [*projects.findings, *name_clashes(wanted, live), *obstacles(changes, live, may_replace=True)]
        return Drift(differences, [*findings, *unsafe_removals(catalog, changes)])


def _differing(change: FlavorChange, titles: Mapping[str, str]) -> list[str]:
    fields = [field for field in change.summary().get("fields", ()) if field not in ("extra_specs", "access")]
    return [*fields, *Unstated(change.name, _moved(change, "extra_specs"), _moved(change, "access")).parts(titles)]


def _moved(change: FlavorChange, field: str) -> tuple[str, ...]:
    """The keys or the projects that are added, removed or changed."""
    if not (change.before and change.after):
        return ()
    sides = (getattr(side, field) or () for side in (change.before, change.after))
    before, after = (side if isinstance(side, Mapping) else dict.fromkeys(side, "") for side in sides)
    return tuple(sorted(key for key in {*before, *after} if before.get(key) != after.get(key)))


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
