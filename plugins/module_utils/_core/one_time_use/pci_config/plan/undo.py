"""Note how to take a write back, and work out the old text from that."""

from __future__ import annotations

from collections.abc import Mapping

from ....errors import InputError
from ....files.ini import Ini
from ...model.pool import Undo
from ..parse.settings import REPORT, SECTION, boolean_of, spec_assignments


def undo_of(old: Ini, new: Ini, root: str, logs: Mapping[str, int], obstacle: str | None) -> Undo:
    # Nova reads only the last, so an earlier one is no error, and an indented secret may have joined it.
    if any(boolean_of(one) is None for one in old.named(SECTION, REPORT)):
        obstacle = obstacle or f"its old text has a {REPORT} that is neither true nor false"
    if obstacle:
        return Undo(old.source, root, logs, obstacle)
    own, rest = _split(old)
    return Undo(old.source, root, logs, None, _own_lines(new), len(new.text), own, len(rest))


def is_undone(undo: Undo, ini: Ini) -> bool:
    return _own_lines(ini) == [line for _, line in undo.old]


def restored(undo: Undo, ini: Ini) -> Ini | None:
    """None if the file is no longer as it was written."""
    if (_own_lines(ini), len(ini.text)) != (list(undo.written), undo.written_length):
        return None
    text = _split(ini)[1][: undo.old_rest_length]
    for offset, line in undo.old:
        text = text[:offset] + line + text[offset:]
    try:
        old = Ini(ini.source, text)
    except InputError:
        return None
    return old if is_undone(undo, old) and _other_settings(old) == _other_settings(ini) else None


def _own_lines(ini: Ini) -> list[str]:
    return [line for _, line in _split(ini)[0]]


def _own_indexes(ini: Ini) -> set[int]:
    own = [*spec_assignments(ini), *ini.named(SECTION, REPORT)]
    return {index for one in own for index in range(one.start, one.stop)}


def _split(ini: Ini) -> tuple[list[tuple[int, str]], str]:
    """Our lines with their offsets, and the text without them."""
    indexes, own, rest, offset = _own_indexes(ini), [], [], 0
    for index, line in enumerate(ini.lines):
        if index in indexes:
            own.append((offset, line))
        else:
            rest.append(line)
        offset += len(line)
    return own, "".join(rest)


def _other_settings(ini: Ini) -> list[tuple[str, str, str]]:
    indexes = _own_indexes(ini)
    return [(one.section, one.key, one.value) for one in ini.assignments if one.start not in indexes]
