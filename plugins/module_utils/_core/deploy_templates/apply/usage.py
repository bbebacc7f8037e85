"""Who still names a template that is about to go?"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from ...cloud import Cloud
from ...codes import Code
from ...errors import CloudError
from ...findings import Finding, listed
from ...services.ironic import Ironic
from ...services.nova import Nova
from ..model import node_from_ironic
from ..traits import demands_of

TraitsByUser = Mapping[str, Collection[str]]


def check_usage(
    names: Sequence[str], ironic: Ironic, connect: Callable[[], Cloud], *, force: bool
) -> Iterator[Finding]:
    """What cannot be read counts as a use."""

    def in_use(name: str, kind: str, cause: str, fix: str) -> Finding:
        text = f"{cause}. {'It goes all the same, because force is on.' if force else fix}"
        return Finding(Code.TEMPLATE_IN_USE, kind, text, subject=name, lenient=force)

    for kind in ("nodes", "flavors"):
        try:
            traits = _node_traits(ironic) if kind == "nodes" else _flavor_traits(connect())
        except CloudError as error:
            fix = f"{error} To go on unchecked, set force: true."
            yield from (in_use(name, kind, f"{kind} may still name it", fix) for name in names)
            continue
        for name in names:
            if users := sorted(user for user, held in traits.items() if name in held):
                cause = f"these {kind} still name it, and would deploy without its steps: {listed(users)}"
                yield in_use(name, kind, cause, "Take the trait from them, or set force: true.")


def _node_traits(ironic: Ironic) -> TraitsByUser:
    if not ironic.shows_every_node:
        raise CloudError("Ironic shows a project only its own nodes. Give baremetal_cloud a token with system scope.")
    return {node.name: node.traits for node in map(node_from_ironic, ironic.nodes())}


def _flavor_traits(cloud: Cloud) -> TraitsByUser:
    if not cloud.offers("compute"):
        return {}
    nova = Nova(cloud)
    if not cloud.is_admin or (cloud.is_system_scoped and nova.has_flavors()):
        raise CloudError(
            "Nova shows every flavor's traits only to a project's admin. "
            "Give that login as cloud, and the system-scoped one as baremetal_cloud."
        )
    flavors, internal = ([], []) if cloud.is_system_scoped else nova.listing()
    if internal:
        raise CloudError("A run of flavors is under way or unfinished, so one may be missing. Let that end first.")
    return {flavor["name"]: demands_of(flavor["extra_specs"]).required for flavor in flavors}
