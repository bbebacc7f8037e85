"""A role passes over a variable that it does not know. Find the slips after which that would lose something."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .codes import Code
from .errors import InputError
from .findings import NOTHING_WRITTEN, Finding, fail_on_error, silence
from .options import Ignoring, option
from .role_connection import cloud_label, role_connection
from .spelling import closest, squashed
from .values import as_text, words_in

_FIT_FOR_A_UNIT = re.compile(r"/[\w./-]+")


class Role(NamedTuple):
    other_prefixes: Sequence[str]
    guards: Mapping[str, Sequence[str]]  # each with other words that people may take for it
    shared: Sequence[str] = ()  # those that it reads with the prefix openstack, as other roles do
    bare: Sequence[str] = ()  # guards that look whole without the prefix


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
            "override_dir": ("overrides_dir", "override_path", "override_folder"),
            "override_name": ("override_host",),
        },
        ("deployment", "release"),
    ),
    "flavors": Role(("flavours",), {**_PRUNING, **dict.fromkeys(("catalog", "src", "replace", "backup_dir"), ())}),
    "deploy_templates": Role((), {**_PRUNING, **dict.fromkeys(("list", "src", "force"), ())}),
    "aggregates": Role(
        ("host_aggregates",),
        {
            **_PRUNING,
            **dict.fromkeys(("list", "src", "end_holds", "host_traits", "host_traits_src"), ()),
            **{f"host_traits_{guard}": [f"host_traits_{word}" for word in _PRUNING[guard]] for guard in _PRUNING},
            "host_traits_keep": ("keep_traits", "traits_keep", "keep"),
        },
        bare=("host_traits_prune_pattern", "host_traits_keep"),
    ),
    "device_tags": Role(("domain_device_tags",), dict.fromkeys(("domains", "prune", "force", "uri"), ())),
    "guest_device_roles": Role(("guest_roles",), dict.fromkeys(("required", "sources", "root"), ())),
    "metadata_datapath": Role((), dict.fromkeys(("ports", "source", "options", "state_dir"), ())),
}


@dataclass(frozen=True)
class RoleCheckOptions(Ignoring):
    role: str = option("", required=True, choices=list(ROLES))
    cloud_of_run: str | None = None


def check_role(options: RoleCheckOptions, names: Iterable[str], value_of: Callable[[str], Any]) -> None:
    slips = near_misses(options.role, names)
    findings = [one for name, meant in slips for one in mistyped(name, value_of(name), meant, value_of(meant))]
    fail_on_error(silence(findings, options.ignored), NOTHING_WRITTEN)
    if options.cloud_of_run is not None:
        _check_cloud(cloud_label(role_connection(options.role, value_of)), options.cloud_of_run)
    if options.role == "metadata_datapath":
        _check_unit_paths(value_of("metadata_datapath_state_dir"), value_of("metadata_datapath_program"))
    if options.role == "device_tags":
        _check_config_drives(value_of("device_tags_drives"), value_of("device_tags_listed"))


def _check_cloud(own: str, of_run: str) -> None:
    """A host of another cloud would take the devices of a like-named host for its own."""
    if own != of_run:
        raise InputError(
            "A run serves one cloud, and this host's cloud, region or auth_url is not that of the first host, so its "
            "devices are left alone. Give each cloud a play or a --limit of its own."
        )


def _check_unit_paths(*paths: object) -> None:
    if not all(path is None or _FIT_FOR_A_UNIT.fullmatch(str(path)) for path in paths):
        raise InputError(
            "metadata_datapath_state_dir or metadata_datapath_program cannot stand in a systemd unit. "
            "Give absolute paths of letters, digits, _, -, . and /."
        )


def _check_config_drives(drives: object, domains: object) -> None:
    listed = domains if isinstance(domains, list) else []
    names = {as_text(domain.get("name")) for domain in listed if isinstance(domain, dict)}
    is_sound = (
        isinstance(drives, dict) and drives.keys() <= names and len(set(map(str, drives.values()))) == len(drives)
    )
    if drives is not None and not is_sound:
        raise InputError(
            "device_tags_config_drives has to give each domain a path of its own, by a name that device_tags_domains "
            f"has too. It has: {json.dumps(drives)}"
        )


def near_misses(role: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each with the variable that was meant."""
    prefixes = [squashed(prefix) for prefix in (role, *ROLES[role].other_prefixes)]
    words = {squashed(word): guard for guard, others in ROLES[role].guards.items() for word in (guard, *others)}
    shared = {f"{prefix}_{word}": f"openstack_{word}" for word in ROLES[role].shared for prefix in (role, "rackwright")}
    shared |= {word: f"{role}_{word}" for word in ROLES[role].bare}
    for name in names:
        if name in shared:
            yield name, shared[name]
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
    text = f"nothing reads this variable, so the run would go on without its value. Did you mean {meant}?"
    return [Finding(Code.MISTYPED_VARIABLE, None, text, meant, name)]


def _items(value: object) -> list[Any]:
    return words_in(value) if isinstance(value, str) else value if isinstance(value, list) else [value]
