"""The parts that the page is made of. Whatever is not Html yet gets escaped, so no caller can forget to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import NamedTuple, TypeVar

from ..model import visible

BAD, WARN, GOOD, PLAIN = "bad", "warn", "good", "plain"
URGENCY = (BAD, WARN, PLAIN, GOOD)
ROWS_IN_VIEW = 20
_IN_A_FOLD = 500
_NAMES_IN_VIEW = 4

Item = TypeVar("Item")


class Html(str):
    """Markup that is safe as it is."""


class Section(NamedTuple):
    """A part of the page, and its tile in the summary."""

    heading: str
    tone: str
    figure: str
    caption: str
    body: Html


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(visible(part)) for part in parts))


def tag(name: str, *children: str, **attributes: str) -> Html:
    """`name` may carry classes, as in div.card.wide."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    written = "".join(f' {key.replace("_", "-")}="{escape(visible(value))}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def badge(tone: str, word: str) -> Html:
    """The style gives each tone a sign of its own, beside its colour."""
    return tag(f"span.badge.{tone}", word)


def note(*children: str) -> Html:
    return tag("div.note", *children) if any(children) else Html()


def some_of(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_IN_VIEW
    return ", ".join(names[:_NAMES_IN_VIEW]) + (f" and {more:,} more" if more > 0 else "")


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def folded(items: Sequence[Item], show: Callable[[Sequence[Item]], Html], in_view: int) -> Html:
    """A browser does not lay out a closed fold, so that a long list opens at once, and can still be searched."""
    folds = []
    for start in range(in_view, len(items), _IN_A_FOLD):
        some = items[start : start + _IN_A_FOLD]
        label = tag("summary", f"{start + 1:,} to {start + len(some):,} of {len(items):,}")
        folds.append(tag("details", label, show(some)))
    if len(folds) > 1:
        folds = [tag("details", tag("summary", f"{len(items) - in_view:,} more"), *folds)]
    return joined([show(items[:in_view]), *folds])


def table(kind: str, headings: Sequence[str], rows: Sequence[Sequence[str]], in_view: int = ROWS_IN_VIEW) -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading, scope="col") for heading in headings)))

    def show(some: Sequence[Sequence[str]]) -> Html:
        lines = (Html(tag("tr", *(tag("td", cell) for cell in row)) + "\n") for row in some)
        return tag(f"table.{kind}", head, tag("tbody", *lines))

    return folded(rows, show, in_view)
