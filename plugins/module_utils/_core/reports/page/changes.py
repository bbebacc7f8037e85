"""What a run has changed or would change, what has failed, and what it did not reach."""

from __future__ import annotations

from collections.abc import Sequence

from ..account import Account, by_action
from ..changes import Change
from ..review import change_lines
from .markup import BAD, GOOD, PLAIN, WARN, Html, Section, badge, folded, joined, note, table, tag

_TONES = {"-": BAD, "+": GOOD, "~": PLAIN}
_LINES_IN_VIEW = 12


def run_sections(account: Account) -> dict[str, Section]:
    losses, sections = account.losses, {}
    others = account.changes[len(losses) :]
    rows: list[tuple[str, ...]]
    if account.is_of_site and account.failures:
        rows = [
            (
                badge(BAD, "failed"),
                _named(one.host, one.task),
                joined(tag("div", it) for it in one.message.splitlines()),
            )
            for one in account.failures
        ]
        body = table("failures", ("State", "Host and task", "Message"), rows)
        sections["failures"] = Section("Failures", BAD, f"{len(rows):,}", "of tasks", body)
    if losses:  # none is folded away
        caption = "if this is applied" if account.check_mode else "in this run"
        sections["losses"] = Section("Losses", WARN, f"{len(losses):,}", caption, _table(losses, len(losses)))
    if others or (account.is_of_site and not losses):
        body = (
            joined([note(by_action(others)), _table(others, 50)]) if others else tag("p", f"No change {account.verb}.")
        )
        sections["changes"] = Section(
            "Other changes" if losses else "Changes", PLAIN, f"{len(others):,}", account.verb, body
        )
    if account.is_of_site and account.not_reached:
        rows = [
            (badge(WARN, "not reached"), tag("b", _words(one.area)), ", ".join(one.hosts))
            for one in account.not_reached
        ]
        body = table("unreached", ("State", "Area", "Hosts"), rows)
        sections["not-reached"] = Section("Not reached", WARN, f"{len(rows):,}", "of the site's areas", body)
    if account.is_of_site and account.unmanaged:
        rows = [
            (badge(PLAIN, "unmanaged"), _named(one["name"], _words(one["area"])), one["message"])
            for one in account.unmanaged
        ]
        body = table("unmanaged", ("State", "Name", "What the site does not state"), rows)
        sections["left-alone"] = Section("Left alone", PLAIN, f"{len(rows):,}", "with unstated parts", body)
    return sections


def _table(changes: Sequence[Change], in_view: int) -> Html:
    return table("changes", ("Action", "Name", "What changes"), [_row(change) for change in changes], in_view)


def _row(change: Change) -> tuple[Html, Html, Html]:
    place = f"{_words(change['area'])} on {change['host']}" if change["host"] else _words(change["area"])
    loss = tag(f"div.loss.{WARN}", tag("b", change["loss"])) if change["loss"] else ""
    fields = (folded(lines, _lines, _LINES_IN_VIEW) for lines in change_lines(change))
    details = joined([loss, *fields, *map(note, change["notes"])])
    return badge(WARN if change["loss"] else PLAIN, change["action"]), _named(change["name"], place), details


def _lines(lines: Sequence[tuple[str, str]]) -> Html:
    return joined(tag(f"div.field.{_TONES[sign]}", f"{sign} {text}") for sign, text in lines)


def _named(name: str, below: str) -> Html:
    return joined([tag("b", name), note(below)])


def _words(area: str) -> str:
    return area.replace("_", " ")
