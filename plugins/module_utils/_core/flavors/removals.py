"""What speaks against a removal by `exact`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..codes import Code
from ..findings import Finding
from ..values import shown
from .parse.catalog import Catalog
from .parse.entry import FLAVOR_FIELDS
from .plan import Cause, FlavorChange

_UNREAD = (Code.UNKNOWN_FIELD, Code.MISTYPED_FIELD, Code.DUPLICATE_KEY)


def unsafe_removals(catalog: Catalog, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
    """A field that was not read may be what states the specs. Silencing its own finding does not make it safe."""
    entries = {flavor.name: flavor for flavor in catalog.flavors}
    unread = [one for one in catalog.findings if one.code in _UNREAD and one.key]
    own = {one.subject: one.key for one in unread}
    # After a wrong indent it stands beside the list, and may be any flavor's.
    strays = (one.key for one in unread if one.subject not in entries and one.key)
    stray = next((key for key in strays if FLAVOR_FIELDS.field(key) in ("extra_specs", "access")), None)
    for change in (one for one in changes if one.cause is Cause.EXACT):
        if word := own.get(change.name, stray):
            text = (
                f"exact would remove extra specs or access, which {shown(word)} may be meant to state, but it is not "
                "read. Correct or remove it, or write extra_specs: {} and access: [] to remove them on purpose."
            )
            yield Finding(Code.INVALID_FIELD, word, text, subject=change.name)
        elif change.removed.get("access") and entries[change.name].access is None:
            text = (
                "exact takes it from its last project, and it stays private, so only admins can boot it. "
                "State its access, or to open it to all, is_public: true with replace."
            )
            yield Finding(Code.NO_PROJECT, "access", text, subject=change.name)
