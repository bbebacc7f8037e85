"""The aliases of a nova.conf. They are never written, but one that Nova refuses keeps it from starting again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....codes import Code
from ....files.ini import Ini, literal
from ....findings import Finding
from ....releases import Target
from ....spelling import squashed
from ...parse.aliases import CHECKED_AT_START, parse_aliases
from ..parse.settings import SECTION, last_word

_ALIAS = "alias"
_NAMES = (("DEFAULT", "pci_alias"), (SECTION, _ALIAS))  # Nova reads both, in this order
_IN_PLACEMENT = ("filter_scheduler", "pci_in_placement")


def alias_findings(files: Sequence[Ini], target: Target) -> Iterator[Finding]:
    """`files` are all that one service reads, in its order."""
    texts = {}
    for ini in files:
        yield from _ignored(ini)
        for one in (one for name in _NAMES for one in ini.named(*name)):
            if (text := literal(one.value)) is not None:
                texts[ini.place(one.start)] = text
            else:
                advice = "The alias draws on another option with $, so it was not checked. Write it out, or $$ for a $."
                yield Finding(Code.SUSPECT_ALIAS, _ALIAS, advice, subject=ini.place(one.start))
    word = last_word(files, *_IN_PLACEMENT)
    places = list(texts)
    for index, finding in refused_aliases(list(texts.values()), target, word[1] if word else False):
        yield finding.about(places[index])


def refused_aliases(given: Sequence[Any], target: Target, in_placement: bool | None) -> Iterator[tuple[int, Finding]]:
    """Each finding with the position of its alias. Only what makes Nova refuse the whole list is an error."""
    stops = all(release in CHECKED_AT_START for release in target.releases)
    effect = "nova-api and nova-compute do not start" if stops else "no flavor that asks for any alias can boot"
    for index, (alias, findings) in enumerate(parse_aliases(given, target, in_placement)):
        title = f"The alias {alias.name[:60]!r}" if alias else "The alias"
        for one in findings:
            if (alias and alias.is_sound) or one.code in (Code.SUSPECT_DEVICE_SPEC, Code.INVALID_DEVICE_SPEC):
                yield index, one._replace(code=Code.SUSPECT_ALIAS, text=f"{title} may match no device: {one.text}")
            else:
                yield index, one._replace(code=Code.INVALID_ALIAS, text=f"{title} is refused, so {effect}: {one.text}")


def _ignored(ini: Ini) -> Iterator[Finding]:
    for one in ini.assignments:
        is_near = squashed(one.section) in (SECTION, "default") and squashed(one.key) in (_ALIAS, "aliases")
        if (is_near or squashed(one.key) == "pcialias") and (one.section, one.key) not in _NAMES:
            text = f"Nova ignores {one.key} in [{one.section}]. Write {_ALIAS}, under [{SECTION}]."
            yield Finding(Code.SUSPECT_ALIAS, one.key, text, _ALIAS, ini.place(one.start))
        elif any(line.partition("=")[0].strip() == _ALIAS for line in one.value.split("\n")[1:]):
            text = f"{_ALIAS} is indented below this line, so Nova reads it as part of this value. Remove the indent."
            yield Finding(Code.SUSPECT_ALIAS, _ALIAS, text, subject=ini.place(one.start))
