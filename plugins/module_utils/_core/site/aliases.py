"""Nova's PCI aliases, which join a flavor to the entries of device_spec."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..codes import Code
from ..findings import Finding
from ..one_time_use.api import Offered, refused_aliases
from ..releases import Target
from ..scheduler.api import ForScheduler
from ..spelling import closest, did_you_mean
from ..values import as_integer, shown

KEY = "pci_passthrough:alias"
_NAMES = (b"pci_alias", b"alias")  # in the order in which Nova reads them


def pci_in_placement(scheduling: ForScheduler) -> bool | None:
    settings = scheduling.scheduler_settings
    return settings.pci_in_placement if settings.knows("pci_in_placement") else None


def scheduler_aliases(scheduling: ForScheduler, target: Target, conf: bytes = b"") -> Iterator[Finding]:
    """Those of the site's nova.conf, whose content is `conf`, or of the variable that stands for it."""
    given, lines = scheduling.scheduler_settings.alias, list(enumerate(conf.splitlines(), 1))
    starts = [number for name in _NAMES for number, line in lines if re.match(name + rb"\s*[=:]", line)]
    for index, finding in refused_aliases(given, target, pci_in_placement(scheduling)):
        yield finding._replace(subject="scheduler", line=starts[index] if len(starts) == len(given) else None)


class Offer:
    """What the site's aliases and device specs offer to flavors."""

    def __init__(self, offered: Offered) -> None:
        self._aliases, self._entries = offered
        self._in_placement, self._classes = offered.in_placement, offered.resource_classes
        self._verdicts: dict[str, Finding | None] = {}

    def findings(self, specs: Mapping[str, str]) -> Iterator[Finding]:
        for name, _, count in (request.partition(":") for request in specs.get(KEY, "").split(",")):
            if name.strip() and as_integer(count) is not None:
                if name not in self._verdicts:
                    self._verdicts[name] = self._verdict(name.strip())
                yield from filter(None, [self._verdicts[name]])
        for key, amount in specs.items() if self._classes else ():
            name = key.partition(":")[2]
            if name in self._classes and key.startswith("resources") and name.startswith("CUSTOM_") and amount != "0":
                text = f"{key} claims a PCI device in Placement, and the guest does not get it. Ask with {KEY}."
                yield Finding(Code.MISLEADING_VALUE, key, text, KEY)

    def _verdict(self, name: str) -> Finding | None:
        if self._aliases is None:
            return None
        aliases = [alias for alias in self._aliases if alias.name == name]
        if not aliases:
            meant = closest(name, [alias.name for alias in self._aliases])
            fix = did_you_mean(meant, "Add it to aliases in one_time_use.yml, and to nova.conf.")
            text = f"the PCI alias {shown(name)} is not defined, so no server of this flavor can boot. {fix}"
            return Finding(Code.UNKNOWN_ALIAS, KEY, text, meant)
        if self._entries is None or not all(alias.is_sound for alias in aliases):
            return None
        obstacles = [(entry, one.obstacle(entry, self._in_placement)) for one in aliases for entry in self._entries]
        if any(obstacle is None for _, obstacle in obstacles):
            return None
        nearest = next(
            (f"{entry.subject} {obstacle}. Make the two agree." for entry, obstacle in obstacles if obstacle), None
        )
        meant = closest(aliases[0].resource_class or "", filter(None, self._classes))
        fix = nearest or did_you_mean(meant, "Add an entry for its devices, or correct the alias.")
        text = f"no device_spec entry offers the PCI alias {shown(name)}, so no server of this flavor can boot. {fix}"
        return Finding(Code.UNMATCHED_ALIAS, KEY, text, None if nearest else meant)
