"""List the backups, choose those to bring back, and apply them as any catalog is."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...cloud import Cloud
from ...errors import InputError
from ...findings import as_dicts, counted, listed, silence
from ...plan import Run, matches_any
from ...services.nova import Nova
from ...spelling import closest, did_you_mean
from ...values import shown
from ..check.checker import Checker
from ..model import Flavor
from ..parse.catalog import Catalog
from ..plan import Cause
from .backups import Backup, Backups, History
from .converge import apply
from .planner import Policy

_SHOWN = 50
_HOW_TO_LIST = "Give neither a flavor nor a backup to see the list."
_WHY = {
    Cause.ABSENT: "deleted by state: absent",
    Cause.PRUNE: "pruned",
    Cause.DELETE: "deleted",
    Cause.REPLACE: "replaced",
    Cause.EXACT: "lost specs or access to exact",
    Cause.RESTORE: "overwritten by a restore",
}


class Wish(NamedTuple):
    names: Sequence[str]
    backups: Sequence[str]
    force: bool


def restore(cloud: Cloud, wish: Wish, checker: Checker, policy: Policy, run: Run) -> dict[str, Any]:
    nova = Nova(cloud)
    identity = nova.identity()
    history = History(Backups(policy.backup_dir, nova.urls(), identity))
    picked = _chosen(history, wish)
    catalog = Catalog([backup.flavor for backup in picked], [], frozenset())
    result = apply(catalog, checker, policy, run, lambda: cloud) if picked else run.result([], [])
    result.pop("unmanaged", None)  # a backup states everything
    names = {backup.flavor.name for backup in picked}
    backups = [backup for backup in history.backups if not picked or backup.flavor.name in names]
    taken = [f"{one.flavor.name} is taken from {one.id}." for one in picked]
    about = {**identity, **result}
    return {
        **result,
        "findings": [*as_dicts(silence(history.findings, policy.ignored)), *result["findings"]],
        "backups": [backup.as_dict() for backup in backups],
        "chosen": [backup.as_dict() for backup in picked],
        "text": "\n".join([*_listing(backups, history.root), *taken]),
        "about": {key: about[key] for key in ("cloud", "region", "release", "release_source") if key in about},
    }


def _chosen(history: History, wish: Wish) -> list[Backup]:
    """The named backups, and the newest of each other flavor that is named."""
    names, backups, force = wish
    picked = list(dict.fromkeys(_named(history, word, force=force) for word in backups))
    for backup in picked:
        if names and not matches_any(backup.flavor.name, names):
            raise InputError(f"The backup {backup.id} is of {backup.flavor.name}, not of {listed(names)}. Correct one.")
    settled = {backup.flavor.name for backup in picked}
    flavors = {name for pattern in names if pattern not in settled for name in _flavors_called(history, pattern)}
    picked += [_newest(history, name) for name in sorted(flavors - settled)]
    for field in ("name", "id"):
        first: dict[str, Backup] = {}
        for backup in picked:
            value = getattr(backup.flavor, field)
            if (other := first.setdefault(value, backup)) is not backup:
                both = f"{other.id} of {other.flavor.name} and {backup.id} of {backup.flavor.name}"
                raise InputError(f"The backups {both} have the same flavor {field}, {value}. Restore one of them.")
    return sorted(picked, key=lambda backup: backup.flavor.name)


def _named(history: History, word: str, *, force: bool) -> Backup:
    found = next((one for one in history.backups if word.lower() == one.id or word == one.path.name), None)
    if found is None and (os.sep in word or word.endswith(".json")):
        found = history.open(word)
    if found is None:
        raise InputError(f"No backup in {history.root} has the ID {shown(word)}. {_HOW_TO_LIST}")
    if found.is_foreign and not force:
        raise InputError(_from_elsewhere(found))
    return found


def _flavors_called(history: History, pattern: str) -> list[str]:
    """A flavor may have a * in its name, and then only that flavor is meant."""
    history.refuse_damaged(pattern, newer_than=_usual(history, pattern))
    own = {backup.flavor.name for backup in history.backups if not backup.is_foreign}
    if names := [pattern] if pattern in own else [name for name in own if matches_any(name, [pattern])]:
        return names
    if other := next((one for one in history.backups if matches_any(one.flavor.name, [pattern])), None):
        raise InputError(_from_elsewhere(other))
    fix = did_you_mean(closest(pattern, own), f"Check backup_dir. {_HOW_TO_LIST}")
    raise InputError(f"{history.root} holds no backup of {shown(pattern)}. {fix}")


def _newest(history: History, name: str) -> Backup:
    backup = _usual(history, name)
    history.refuse_damaged(name, newer_than=backup)
    if backup is None:
        ids = listed([one.id for one in history.backups if one.flavor.name == name and not one.is_foreign])
        raise InputError(f"Each backup of {name} holds what a restore has overwritten. Name one as backup: {ids}.")
    return backup


def _usual(history: History, name: str) -> Backup | None:
    """Not what a restore has overwritten, or each run would undo the one before."""
    own = (one for one in history.backups if one.flavor.name == name and not one.is_foreign)
    return next((backup for backup in own if backup.cause is not Cause.RESTORE), None)


def _from_elsewhere(backup: Backup) -> str:
    return (
        f"The backup {backup.id} of {backup.flavor.name} was taken from {backup.source}, which is not known to be this "
        "cloud and region, so nothing was written. Check cloud and region_name. To apply it here, "
        f"give backup={backup.id} and force (in the playbook, restore_force=true)."
    )


def _listing(backups: Sequence[Backup], root: str) -> list[str]:
    lines = [f"{counted(len(backups), 'backup')} in {root}, newest first:"] if backups else [f"No backup is in {root}."]
    for backup in backups[:_SHOWN]:
        when = f"{backup.saved_at:%Y-%m-%d %H:%M:%S} UTC"
        lines.append(f"{backup.id}  {when}  {backup.flavor.name}: {_WHY[backup.cause]}")
        details = [*_described(backup.flavor), *[f"from ANOTHER cloud or region: {backup.source}"] * backup.is_foreign]
        lines += [f"    {detail}" for detail in details]
    if len(backups) > _SHOWN:
        lines.append(f"... and {len(backups) - _SHOWN} older ones. Name a flavor in check mode to see only its own.")
    return lines


def _described(flavor: Flavor) -> list[str]:
    sizes = [
        f"{size} {value}" for size in ("vcpus", "ram", "disk", "ephemeral", "swap") if (value := getattr(flavor, size))
    ]
    users = "public" if flavor.is_public else f"private to {listed(flavor.access or ()) or 'no project'}"
    specs = [f"{key}={value}" for key, value in sorted((flavor.extra_specs or {}).items())]
    return [", ".join([f"id {flavor.id}", *sizes, users]), *([listed(specs, 10)] if specs else [])]
