"""A role passes over a variable that it does not know. Find the slips after which that would lose something."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .codes import Code
from .findings import Finding
from .spelling import closest, squashed
from .values import words_in


class Role(NamedTuple):
    other_prefixes: Sequence[str]
    guards: Mapping[str, Sequence[str]]  # each with other words that people may take for it


_PRUNING = {"prune": (), "prune_pattern": ("prune_glob", "prune_filter", "prune_only", "prune_regex", "prune_match")}

ROLES = {
    "one_time_use": Role(
        ("one_time", "otu", "one_time_devices", "reclaim_devices"),
        {
            "hold": ("on_hold", "hold_list", "hold_devices", "held_devices", "hold_providers", "exclude"),
            "hold_aggregates": ("aggregates", "aggregate_holds", "hold_aggs"),
            "keep_holds": ("remember_holds", "holds_keep"),
            "device_spec": ("dev_spec",),
            "restart_command": ("restart_cmd",),
            "records_dir": ("records_path", "records_folder"),
            **dict.fromkeys(("erase", "adopt", "force", "profiles", "nova_conf", "config_files", "root"), ()),
        },
    ),
    "flavors": Role(("flavours",), {**_PRUNING, **dict.fromkeys(("catalog", "src", "replace", "backup_dir"), ())}),
    "deploy_templates": Role((), {**_PRUNING, **dict.fromkeys(("list", "src", "force"), ())}),
    "device_tags": Role(("domain_device_tags",), dict.fromkeys(("domains", "prune", "force", "uri"), ())),
    "guest_device_roles": Role(("guest_roles",), dict.fromkeys(("required", "sources", "root"), ())),
    "metadata_datapath": Role((), dict.fromkeys(("ports", "source", "options", "state_dir"), ())),
}


def near_misses(role: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each with the variable that was meant."""
    prefixes = [squashed(prefix) for prefix in (role, *ROLES[role].other_prefixes)]
    words = {squashed(word): guard for guard, others in ROLES[role].guards.items() for word in (guard, *others)}
    for name in names:
        parts = name.split("_")
        for head, tail in (("".join(parts[:cut]), "".join(parts[cut:])) for cut in range(1, len(parts))):
            is_prefixed = head.lower() in prefixes or closest(head, prefixes[:1])
            word = closest(tail, words) if is_prefixed and parts[0] else None
            if word and name != f"{role}_{words[word]}":
                yield name, f"{role}_{words[word]}"
            if word:
                break


def mistyped(name: str, value: object, meant: str, meant_value: object) -> list[Finding]:
    """Nothing is lost if the role gets the value all the same, or if it is a task's registered result."""
    if value == meant_value or (isinstance(value, dict) and "changed" in value):
        return []
    if all(item in _items(meant_value) for item in _items(value)):
        return []
    text = f"the role does not read this variable, so it would go on without its value. Did you mean {meant}?"
    return [Finding(Code.MISTYPED_VARIABLE, None, text, meant, name)]


def _items(value: object) -> list[Any]:
    return words_in(value) if isinstance(value, str) else value if isinstance(value, list) else [value]
