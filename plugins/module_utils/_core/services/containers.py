"""Containers of Docker and Podman, through the engine's own command."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ..commands import CommandError, find_program, output_of

_ENGINES = ("docker", "podman")
# An engine passes no signal on to what `exec` has started. It does pass on the end of standard input.
_UNTIL_INPUT_ENDS = 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@"'


class Container(NamedTuple):
    engine: str
    name: str
    is_running: bool
    mounts: Mapping[Path, Path]  # the host's path, by that in the container

    def command(self, program: str, *, lasting: bool = False) -> list[str]:
        """A `lasting` one ends when its standard input does, so keep that open."""
        tie = ["sh", "-c", _UNTIL_INPUT_ENDS, "sh"] if lasting else []
        return [self.engine, "exec", "-i", self.name, *tie, program]

    def path_on_host(self, path: Path) -> Path | None:
        """None for one that only the container has."""
        mount = next((folder for folder in (path, *path.parents) if folder in self.mounts), None)
        return self.mounts[mount] / path.relative_to(mount) if mount else None


def find_container(names: Sequence[str]) -> Container | None:
    """One that runs comes first: a host that has changed its engine may keep the old containers."""
    stopped, failures = [], []
    for engine, name in product(filter(find_program, _ENGINES), names):
        try:
            container = _inspected(engine, name)
        except CommandError as error:
            failures += [] if "no such" in error.complaint.lower().replace("no such file", "") else [error]
            continue
        if container.is_running:
            return container
        stopped.append(container)
    if failures:  # that engine may have the one that runs
        raise CommandError(f"{failures[0]} Check that the container engine runs, and use become.")
    return next(iter(stopped), None)


def _inspected(engine: str, name: str) -> Container:
    purpose = f"ask {engine} for the container {name}"
    answer = output_of([engine, "container", "inspect", name], purpose)
    try:
        (found,) = json.loads(answer)
        mounts = {Path(mount["Destination"]): Path(mount["Source"]) for mount in found["Mounts"] or ()}
        return Container(engine, name, found["State"]["Running"], mounts)
    except (ValueError, LookupError, TypeError):
        raise CommandError(f"Could not {purpose}: the answer has an unknown form.") from None
