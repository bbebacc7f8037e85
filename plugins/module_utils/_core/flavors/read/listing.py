"""The flavors of a cloud, for all that only reads them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...cloud import Cloud
from ...codes import Code
from ...drift import Difference, Drift, unmanaged
from ...errors import RackwrightError
from ...findings import Finding
from ...plan import Pruning, Run, matches_any
from ...services.keystone import Keystone
from ...services.nova import Listing, Nova
from ..model import Flavor, from_nova
from ..plan import name_clashes, obstacles, plan_changes
from ..records import records_in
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

    def resized(self, wanted: Sequence[Flavor], pruning: Pruning) -> dict[str, Flavor | None]:
        """Each flavor that would ask something else of a host, as it would be. None for one that is deleted."""
        changes = plan_changes(wanted, {flavor.name: flavor for flavor in self.flavors}, {}, pruning)
        return {
            one.name: one.after
            for one in changes
            if not (one.before and one.after) or one.after.differs_from(one.before, _ASKED_OF_A_HOST)
        }

    def drift(self, wanted: Sequence[Flavor], pruning: Pruning) -> Drift:
        live = {flavor.name: flavor for flavor in self.flavors}
        stating_access = [live[one.name] for one in wanted if one.access is not None and one.name in live]
        live.update(with_access(self._nova, self._run, stating_access))
        projects = Projects(Keystone(self._cloud), self._run)
        changes = plan_changes(projects.resolved(wanted, live), live, {}, pruning)
        differences = [Difference("flavors", one.name, one.action, one.summary().get("fields", ())) for one in changes]
        differences += unmanaged("flavors", live.keys() - {flavor.name for flavor in wanted}, pruning)
        findings = [*projects.findings, *name_clashes(wanted, live), *obstacles(changes, live, may_replace=True)]
        return Drift(differences, findings)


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
