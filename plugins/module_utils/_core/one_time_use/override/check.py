"""Several hosts and one override. EDPM gives it to every node of a service, so it has to be safe for all of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...codes import Code
from ...errors import InputError
from ...files.ini import Ini
from ...findings import Finding, listed
from ..model.pool import Checked, Pool
from ..pci_config.check.losses import doubts, losses, may_own, unclean_among
from ..pci_config.parse.entries import from_json
from ..pci_config.parse.entry import Entry
from ..pci_config.parse.settings import SPEC, entries_in

_SHARED = "EDPM gives this file to every node of the service"
_NO_SCAN = f"{_SHARED}. Give a whole pool, from one_time_pool, to show that none has such a device, or set force."


def refuse_namesakes(name: str, own: Checked, peers: Sequence[Checked]) -> None:
    """The tool would give one host a list that another has passed."""
    if others := sorted({peer.names[0] for peer in peers} - {own.names[0]}):
        raise InputError(
            f"{listed(others)} goes by the name {name} too, so nothing was written. "
            "Give each host its own one_time_use_override_name."
        )


def shared_findings(
    path: str,
    old: str,
    wanted: Sequence[Entry],
    own: Checked,
    peers: Sequence[Checked],
    pool: Pool | None,
    *,
    force: bool,
) -> list[Finding]:
    refusing = sorted({peer.names[0] for peer in peers if peer.wanted is None})
    differing = sorted({peer.names[0] for peer in peers if peer.wanted not in (None, own.wanted)})
    if refusing:
        text = f"{_SHARED}, and it has failed the check on {listed(refusing)}. Mend that first."
    elif differing:
        text = (
            f"{_SHARED}, and the {SPEC} of {listed(differing)} is not that of {own.names[0]}. Give them one list, "
            "or give each kind of node a service, a ConfigMap and a one_time_use_override_dir of its own."
        )
    else:
        # The host's copy counts too, because the controller's may be missing or behind.
        deployed = [entry for line in own.deployed for entry in from_json(f"{path}, as deployed", line)]
        seen = {name for host in (own, *peers) for name in host.names}
        sources = (entries_in([Ini(path, old)]), deployed)
        lost = {one.subject: one for before in sources for one in _lost_elsewhere(before, wanted, pool, seen)}
        return [finding._replace(lenient=force) for finding in lost.values()]
    return [Finding(Code.INVALID_FIELD, SPEC, text, subject=path)]


def _lost_elsewhere(
    before: Sequence[Entry], after: Sequence[Entry], pool: Pool | None, seen: set[str]
) -> Iterator[Finding]:
    """On the nodes that this run has not looked at."""
    if pool is None or len(pool.devices) < len(pool.providers):
        yield from doubts(before, after, _NO_SCAN)
        return
    others = (device for device in pool.devices if device.host and device.host.lower() not in seen)
    unclean = [one for device in others for one in unclean_among([device.as_dict()]) if may_own(before, one)]
    for finding in losses(before, after, unclean, ()):
        yield finding._replace(text=f"{_SHARED}, and this run has not looked at that host. {finding.text}")
