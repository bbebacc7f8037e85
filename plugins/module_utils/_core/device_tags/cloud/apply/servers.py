"""Write the changes of all servers. A failure tells what was done device by device, since a change may end halfway."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from ....errors import RackwrightError
from ....findings import Finding, counted, listed
from ....plan import Run
from ..model import ServerChange, Step
from .writer import Writer


def carry_out(
    stages: Sequence[Sequence[ServerChange]],
    writer_for: Callable[[ServerChange], Writer],
    run: Run,
    findings: Sequence[Finding],
) -> tuple[dict[str, Any], dict[tuple[str, str], str]]:
    """The result, and the ID of each written server by its former ID and its name."""
    written: dict[tuple[str, str], str] = {}
    made: list[ServerChange] = []
    done: list[str] = []
    failures: list[str] = []
    one_at_a_time = threading.Lock()  # Cinder refuses a shared volume while another server attaches or detaches it

    def write(change: ServerChange) -> None:
        writer = writer_for(change)
        try:
            with one_at_a_time if any(step.body.get("multiattach") for step in change.steps) else nullcontext():
                written[change.server.id, change.name] = writer.write()
        except RackwrightError as error:
            failures.append(str(error))
            made.extend([writer.made] if writer.made.steps else [])
            done.extend(_in_words(change, writer.finished) if change.server.id else [])
            raise
        made.append(change)
        done.extend(_in_words(change, change.steps))

    try:
        return run.carry_out(stages, write, findings), written
    except RackwrightError as error:
        planned = sum(len(_in_words(change, change.steps)) for stage in stages for change in stage)
        which = f" ({listed(sorted(done))})" if done else ""
        progress = f"Made {len(done)} of {counted(planned, 'change')}{which}; the next run makes the rest."
        result = {**error.result, **run.result(made, findings), "changed": bool(made or error.result.get("changed"))}
        raise RackwrightError("\n".join([*sorted(failures), progress]), result) from None


def _in_words(change: ServerChange, steps: Sequence[Step]) -> list[str]:
    if not change.server.id:
        return [f"boot {change.name}"]
    return [f"{change.name}: {step.action} {step.title}" for step in steps]
