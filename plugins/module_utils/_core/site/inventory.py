"""Whether the files for hosts reach any host of the inventory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..codes import Code
from ..findings import Finding
from ..host_file import HostFile
from ..plan import matches_any
from ..spelling import closest, did_you_mean


def unreached(file: HostFile, hosts: Sequence[str], groups: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """`hosts` are those of the area's play."""
    group = f"the group {file.shape.group} (or {file.shape.role}_group)"
    if not hosts and any(section.settings.keys() - {"aliases"} for section in file.sections):
        text = f"the inventory has no host for it, so it is not applied. Give one with -i, in {group}."
        yield Finding(Code.NO_HOST, None, text, subject=file.common.origin.subject)
        return
    names = {"all", *hosts, *(name for name, members in groups.items() if not set(members).isdisjoint(hosts))}
    for section in file.sections[1:] if hosts else ():
        selector = section.selector or ""
        if selector not in names and not any(matches_any(host, [selector]) for host in hosts):
            meant = closest(selector, names)
            fix = did_you_mean(meant, "Correct the name, or the inventory.")
            text = f"no host in {group} has this name or group, so these settings are not applied. {fix}"
            yield Finding(Code.NO_HOST, None, text, meant, section.origin.subject)
