"""A run's changes as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .account import Account, by_action
from .changes import Change, Field, as_words
from .model import visible
from .terminal import clipped, wrapped

USUAL_CHANGES = 500
_VALUES_SHOWN = 20
_LONGEST_LINE = 1000
_INDENT = " " * 6
_SIDES = (("-", "removed"), ("+", "added"))


def review(account: Account, most: int | None = USUAL_CHANGES) -> list[str]:
    """Every loss, and `most` other changes, or all."""
    losses = account.losses
    others = account.changes[len(losses) :]
    hidden = others[most:] if most else ()
    rest = [f"  ... and {len(hidden)} more ({by_action(hidden)}). A report file lists all."]
    unlisted = len(account.unmanaged) - most if most else 0
    parts = {
        "Losses": _changes(losses),
        f"{'Other changes' if losses else 'Changes'} {'that ' * account.check_mode}{account.verb}": [
            *_changes(others[:most]),
            *(rest if hidden else ()),
        ],
        "Left alone": [
            *(line for one in account.unmanaged[:most] for line in _paragraph(_unmanaged(one), "  ")),
            *([f"  ... and {unlisted} more. A report file lists all."] if unlisted > 0 else ()),
        ],
        "Failed": [
            line
            for one in account.failures
            for line in (f"  {visible(one.host)}: {visible(one.task)}", *_message(one.message))
        ],
        "Not reached": [f"  {visible(part.label)}" for part in account.not_reached],
    }
    return [line for heading, lines in parts.items() if lines for line in (heading, *lines, "")]


def _field_lines(field: Field) -> list[tuple[str, str]]:
    """Each with its sign: - for what goes, + for what comes, ~ for another value."""
    name = field["field"]
    if "removed" in field:
        label = "" if name == "lines" else f"{name}: "
        return [(sign, f"{label}{as_words(one)}") for sign, side in _SIDES for one in field[side]]
    old, new = as_words(field["before"]), as_words(field["after"])
    if field["before"] is None or field["after"] is None:
        return [("+", f"{name}: {new}") if field["before"] is None else ("-", f"{name}: {old}")]
    return [("~", f"{name}: {old} -> {new}")]


def _is_plain(change: Change, field: Field) -> bool:
    """A size or the like, of something that comes or goes as a whole. These share one line."""
    return change["action"] in ("create", "delete") and "removed" not in field and "." not in field["field"]


def change_lines(change: Change) -> list[list[tuple[str, str]]]:
    """The lines of each field."""
    shared = [line for field in change["fields"] if _is_plain(change, field) for line in _field_lines(field)]
    first = [[(shared[0][0], ", ".join(text for _, text in shared))]] if shared else []
    return [*first, *(_field_lines(field) for field in change["fields"] if not _is_plain(change, field))]


def _changes(changes: Sequence[Change]) -> list[str]:
    return [line for change in changes for line in _change(change)]


def _change(change: Change) -> Iterator[str]:
    place = f"{change['area']} on {change['host']}" if change["host"] else change["area"]
    yield visible(f"  {change['action']} {change['name']} ({place})")
    yield from _paragraph(change["loss"], "    ! ") if change["loss"] else ()
    for lines in change_lines(change):
        for sign, text in lines[:_VALUES_SHOWN]:
            yield from _paragraph(text, f"    {sign} ")
        if lines[_VALUES_SHOWN:]:
            yield f"{_INDENT}... and {len(lines) - _VALUES_SHOWN} more. A report file lists all."
    for text in change["notes"]:
        yield from _paragraph(f"Note: {text}", "    ")


def _unmanaged(entry: Mapping[str, str]) -> str:
    return f"{entry['name']}: {entry['message']}"


def _message(text: str) -> list[str]:
    return [line for part in text.splitlines() for line in _paragraph(part, "    ")]


def _paragraph(text: str, first: str) -> list[str]:
    return wrapped(clipped(text, _LONGEST_LINE), first, _INDENT)
