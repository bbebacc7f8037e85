"""Give NICs the names of their roles. One that is in use is never renamed or taken down: it gets a second name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ....codes import Code
from ....findings import Finding
from ....values import shown
from ..inventory import Nic
from ..model import NO_NAMES, RENAME
from .matching import NicRole
from .names import NIC_PREFIX, nic_name

_USUAL_NAMES = ("ID_NET_NAME_ONBOARD", "ID_NET_NAME_SLOT", "ID_NET_NAME_PATH")
_LONGEST = 15


@dataclass
class Naming:
    """`after` has, by each NIC's index, the names that it will have. Its main name is the first."""

    after: dict[str, list[str]]
    steps: list[list[str]] = field(default_factory=list)  # each follows "ip link"
    findings: list[Finding] = field(default_factory=list)

    def is_free(self, name: str, nic: Nic) -> bool:
        return not any(name in names for index, names in self.after.items() if index != nic.index)

    def add(self, nic: Nic, name: str) -> None:
        names = self.after[nic.index]
        self.steps.append(["property", "add", "dev", names[0], "altname", name])
        names.append(name)

    def drop(self, nic: Nic, name: str) -> None:
        names = self.after[nic.index]
        self.steps.append(["property", "del", "dev", names[0], "altname", name])
        names.remove(name)

    def rename(self, nic: Nic, name: str) -> None:
        names = self.after[nic.index]
        if name in names:
            self.drop(nic, name)
        self.steps.append(["set", "dev", names[0], "name", name])
        names[0] = name

    def postpone(self, nic: Nic, text: str) -> None:
        self.findings.append(pending(nic, text))


def pending(nic: Nic, text: str) -> Finding:
    return Finding(Code.NAME_PENDING, None, text, subject=f"nic {nic.mac}")


def names_by_tag(roles: Sequence[NicRole], mode: str) -> dict[str, str]:
    """Tags whose short names clash get none."""
    names = {tag: nic_name(tag) for role in roles for tag in role.tags if mode != NO_NAMES}
    uses = Counter(names.values())
    return {tag: name for tag, name in names.items() if uses[name] == 1}


def plan_names(roles: Sequence[NicRole], nics: Sequence[Nic], mode: str) -> Naming:
    naming = Naming({nic.index: [nic.name, *nic.other_names] for nic in nics})
    by_tag = names_by_tag(roles, mode)
    wanted = {role.nic.index: [by_tag[tag] for tag in role.tags if tag in by_tag] for role in roles if role.nic}
    # All old names go first, since two NICs may have swapped their tags.
    for nic in nics:
        if nic.mac:
            _take_back(naming, nic, wanted.get(nic.index, []), mode)
    for role in roles:
        if role.nic and mode != NO_NAMES:
            _give(naming, role.nic, wanted[role.nic.index], mode)
            for tag in (tag for tag in role.tags if tag not in by_tag):
                naming.postpone(role.nic, f"the name of {shown(tag)} is also that of another tag. Change one tag.")
    return naming


def _take_back(naming: Naming, nic: Nic, wanted: Sequence[str], mode: str) -> None:
    for name in nic.other_names:
        if name.startswith(NIC_PREFIX) and name not in wanted:
            naming.drop(nic, name)
    if not nic.name.startswith(NIC_PREFIX) or (mode == RENAME and nic.name in wanted[:1]):
        return
    if nic.in_use:
        naming.postpone(nic, f"it is in use, so it keeps its former name {nic.name}. Take it down, or reboot.")
        return
    usual = [nic.properties.get(key, "") for key in _USUAL_NAMES]
    spare = [f"eth{number}" for number in range(sum(map(len, naming.after.values())) + 1)]
    naming.rename(nic, next(name for name in usual + spare if 0 < len(name) <= _LONGEST and naming.is_free(name, nic)))


def _give(naming: Naming, nic: Nic, wanted: Sequence[str], mode: str) -> None:
    names = naming.after[nic.index]
    for name in wanted:
        is_main = mode == RENAME and name == wanted[0]
        if name == names[0]:
            continue
        if not naming.is_free(name, nic):
            naming.postpone(nic, f"another link has the name {name}. Rename that one, or reboot.")
        elif is_main and not nic.in_use:
            naming.rename(nic, name)
        else:
            if name not in names:
                naming.add(nic, name)
            if is_main:
                naming.postpone(nic, f"it is in use, so {name} is only its second name. Take it down, or reboot.")
