"""Change the lines that have to change, and no other byte."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ....files.ini import Ini
from ..parse.entry import Entry, Unreadable
from ..parse.settings import REPORT, SECTION, SPEC, boolean_of, entries_at, spec_assignments


def spec_line(entry: Entry) -> str:
    return f"{SPEC} = {entry.line()}"


def with_entries(ini: Ini, wanted: Sequence[Entry], *, keep_old_names: bool = False) -> Ini:
    meanings, current = [entry.meaning() for entry in wanted], ini.named(SECTION, SPEC)
    replaced = current if keep_old_names else spec_assignments(ini)
    if meanings == [entry.meaning() for one in replaced for entry in entries_at(ini, one)]:
        return ini
    # Lines that stay keep their spelling, and their place below the comments about them.
    found = [tuple(entry.meaning() for entry in entries_at(ini, one)) for one in current]
    dropped = [one for one in replaced if one not in current]
    first = next((one.start for one in [*current, *dropped] if one.section == SECTION), None)
    added: dict[int | None, list[str]] = {}
    matcher = SequenceMatcher(None, found, [(meaning,) for meaning in meanings], autojunk=False)
    for verdict, start, stop, new_start, new_stop in matcher.get_opcodes():
        if verdict != "equal":
            dropped += current[start:stop]
            place = current[start].start if start < stop else current[start - 1].stop if start else first
            added.setdefault(place, []).extend(map(spec_line, wanted[new_start:new_stop]))
    return _edited(ini, {index for one in dropped for index in range(one.start, one.stop)}, added)


def with_empty_list(ini: Ini) -> Ini:
    """For an override, where no line at all would let the entries of another file through."""
    return ini if ini.named(SECTION, SPEC) else _edited(ini, set(), {None: [f"{SPEC} = []"]})


def with_reporting(ini: Ini) -> Ini:
    line, stated = f"{REPORT} = true", ini.named(SECTION, REPORT)
    if not stated:
        return _edited(ini, set(), {None: [line]})
    last = stated[-1]
    return ini if boolean_of(last) else _edited(ini, set(range(last.start, last.stop)), {last.start: [line]})


def excerpt(ini: Ini) -> str:
    """Our options alone. A value that cannot be read is held back, since an indented secret may have joined it."""
    return "".join(f"{line}\n" for line in _shown(ini))


def _shown(ini: Ini) -> Iterator[str]:
    for one in ini.named(SECTION, REPORT):
        yield f"{REPORT} = {'(cannot be read)' if boolean_of(one) is None else one.value}"
    for one in spec_assignments(ini):
        unreadable = any(isinstance(entry, Unreadable) for entry in entries_at(ini, one))
        yield f"{one.key} = " + ("(cannot be read)" if unreadable else one.value.replace("\n", "\n    "))


def _edited(ini: Ini, dropped: set[int], added: dict[int | None, list[str]]) -> Ini:
    """`added` holds the lines to put before each index. Those under None open the section."""
    end = len(ini.lines)
    top = added.pop(None, [])
    if top and SECTION in ini.headers:
        added[ini.headers[SECTION] + 1] = top
    elif top:
        added[end] = [*([""] if end and ini.lines[-1].strip() else []), f"[{SECTION}]", *top]
    first = ini.lines[0] if end else ""
    ending = first[len(first.rstrip("\r\n")) :] or "\n"
    lines: list[str] = []
    for index in range(end + 1):
        if added.get(index) and lines and not lines[-1].endswith(("\r", "\n")):
            lines[-1] += ending
        lines += [line + ending for line in added.get(index, ())]
        if index < end and index not in dropped:
            lines.append(ini.lines[index])
    return Ini(ini.source, "".join(lines))
