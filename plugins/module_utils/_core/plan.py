"""What every area's plan shares: changes, their diff, pruning, running them side by side, and how far that is."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Protocol, TypeVar

from .errors import CloudError, InputError, RackwrightError
from .findings import Finding, as_dicts, counted

MOST_AT_ONCE = 32
_RANGE = re.compile(r"\[(\w+:\w+|\d\d+-\d|\d-\d\d+[],])")


class Change(Protocol):
    @property
    def name(self) -> str: ...

    def summary(self) -> dict[str, Any]: ...

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        """Before and after, without secrets. A side that does not exist is empty."""


@dataclass(frozen=True)
class PartChange:
    """A change to one part of a host, such as a file or a bridge."""

    name: str
    before: Mapping[str, Any]
    after: Mapping[str, Any]

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "action": "update" if self.before and self.after else "create" if self.after else "delete",
        }

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return self.before, self.after


AnyChange = TypeVar("AnyChange", bound=Change)
Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Progress:
    """A line for each piece of work that is going on, in any thread."""

    def __init__(self) -> None:
        self._lines: dict[object, list[str]] = {}
        self._own = threading.local()

    @contextmanager
    def showing(self, text: str) -> Iterator[list[str]]:
        key, outer = object(), getattr(self._own, "line", None)
        self._lines[key] = self._own.line = [text]
        try:
            yield self._lines[key]
        finally:
            self._own.line = outer
            del self._lines[key]

    def detail(self, text: str) -> None:
        """For the line that this thread shows, if it shows one."""
        if line := getattr(self._own, "line", None):
            line[1:] = [text]

    def text(self) -> str:
        return "; ".join(": ".join(line) for line in self._lines.copy().values() if line[0])


PROGRESS = Progress()  # a process runs one module


@contextmanager
def counting(total: int, what: str) -> Iterator[Callable[[], None]]:
    """Shows "3 of 7" and `what`. Gives what to call after each."""
    done, turn = [0], threading.Lock()
    with PROGRESS.showing(f"0 of {total} {what}" if total else "") as line:

        def tick() -> None:
            with turn:
                done[0] += 1
                line[0] = f"{done[0]} of {total} {what}"

        yield tick


@dataclass(frozen=True)
class Run:
    check_mode: bool = False
    diff: bool = False
    concurrency: int = 4

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MOST_AT_ONCE:
            raise InputError(f"concurrency is {self.concurrency}. Give a number from 1 to {MOST_AT_ONCE}.")

    def each(self, read: Callable[[Item], Answer], items: Iterable[Item], what: str = "looked at") -> list[Answer]:
        """`what` is for the display of progress."""
        items = list(items)
        with counting(len(items), what) as tick:

            def counted_read(item: Item) -> Answer:
                answer = read(item)
                tick()
                return answer

            return self.side_by_side(counted_read, items)

    def side_by_side(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """For a caller that shows its own progress."""
        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(work, items))

    def carry_out(
        self, stages: Sequence[Sequence[AnyChange]], write: Callable[[AnyChange], None], findings: Sequence[Finding]
    ) -> dict[str, Any]:
        """Write stage by stage. After a failure, what has begun is finished and nothing else starts."""
        planned = [change for stage in stages for change in stage]
        if self.check_mode:
            return self.result(planned, findings)
        done: list[AnyChange] = []
        failures: list[RackwrightError] = []
        stop = threading.Event()

        def attempt(change: AnyChange) -> None:
            try:
                if not stop.is_set():
                    write(change)
                    done.append(change)
                    tick()
            except RackwrightError as error:
                stop.set()
                failures.append(error)

        with counting(len(planned), "changes made") as tick:
            for stage in stages:
                self.side_by_side(attempt, stage)
        result = self.result(done, findings)
        if failures:
            result["changed"] |= any(map(_may_have_written, failures))
            progress = f"Made {len(done)} of {counted(len(planned), 'change')}; the next run makes the rest."
            raise RackwrightError("\n".join([*sorted(map(str, failures)), progress]), result)
        return result

    def result(self, changes: Iterable[Change], findings: Sequence[Finding]) -> dict[str, Any]:
        ordered = sorted(changes, key=lambda change: change.name)
        result: dict[str, Any] = {
            "changed": bool(ordered),
            "changes": [change.summary() for change in ordered],
            "findings": as_dicts(findings),
        }
        if self.diff:
            result["diff"] = [_diff(change) for change in ordered]
        return result


@dataclass(frozen=True)
class Pruning:
    enabled: bool = False
    patterns: Sequence[str] | None = None  # None: every name. An empty list matches none.

    def takes(self, name: str) -> bool:
        return self.enabled and (self.patterns is None or matches_any(name, self.patterns))

    def refuse_empty(self, kept: int, things: str) -> None:
        if self.enabled and not kept:
            raise InputError(
                f"prune is on and the list keeps no {things}, so all of them would be deleted. "
                "Check the list. To delete on purpose, name each with state: absent and turn prune off."
            )


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def is_range(name: str) -> bool:
    """As in an inventory or in Slurm. To a shell pattern, [1:3] is one of three characters."""
    return bool(_RANGE.search(name))


def _may_have_written(failure: RackwrightError) -> bool:
    return bool(failure.result.get("changed", isinstance(failure, CloudError) and not failure.was_refused))


def _diff(change: Change) -> dict[str, Any]:
    before, after = (dict(side) or "" for side in change.sides())
    return {"before_header": change.name, "after_header": change.name, "before": before, "after": after}
