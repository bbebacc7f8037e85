"""Each task of a run is a process of its own, so they note what they do in one file. It ends with the run."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import RecordError
from ..files.durable import append_json_line
from .account import Account, Failure, Part
from .changes import DEVICES, FLAVORS, TEMPLATES, Change, area_of, changes_in, plain_change, without_arguments

Entry = dict[str, Any]

# Each is an area that a site applies through the cloud's API, and the module that does it.
_CLOUD_AREAS = ("deploy_templates", "node_traits", "aggregates", "host_traits", "flavors", "server_devices")
_UNFINISHED = "The task has failed after it began to write, and cannot tell what has changed."
_UNTOLD = "The task counts as changed, and lists no change, as one does that runs in the background."
_HIDDEN = "(hidden by no_log)"


class Journal:
    def __init__(self, path: Path, *, check_mode: bool) -> None:
        self._path, self.check_mode = path, check_mode

    def note_result(
        self, module: str, host: str | None, result: Mapping[str, Any], *, is_hidden: bool, is_encrypted: bool = False
    ) -> None:
        """Also of a module that has failed, which returns what it has done."""
        area, changes = area_of(module), changes_in(module, host, result) if result.get("changed") else []
        unmanaged = [_unmanaged(one) for one in result.get("unmanaged", ())] if module == FLAVORS else []
        if result.get("changed") and not changes:
            action, note = ("unfinished", _UNFINISHED) if result.get("failed") else ("run", _UNTOLD)
            changes = [{**plain_change(area, host, module, action), "notes": [note]}]
        if is_encrypted and area == TEMPLATES:
            changes = list(map(without_arguments, changes))
        if is_hidden:
            changes = [_hidden(change, number) for number, change in enumerate(changes, 1)]
        if module in _CLOUD_AREAS:
            self.add("begun", area=module, host=None)
        if changes or unmanaged:
            self.add("result", changes=changes, unmanaged=[] if is_hidden else unmanaged)

    def note_task(self, role: str, host: str, task: str, *, removes: bool) -> None:
        """One of Ansible's own modules has changed something for a role."""
        change = {**plain_change(area_of(role), host, task, "run"), "loss": "It deletes files." if removes else None}
        self.add("result", changes=[change], unmanaged=[])

    def note_failure(self, failure: Failure) -> None:
        self.add("failure", **failure._asdict())

    def add(self, kind: str, **fields: Any) -> None:
        try:
            append_json_line(self._path, {"kind": kind, **fields})
        except OSError as error:
            raise RecordError(f"{self._path} cannot be written ({error.strerror}). Check the disk.") from None

    def read(self, failed_hosts: Container[str] | None = None) -> Noted:
        """At the end of a run it is known which hosts have failed. The others were rescued."""
        *lines, _unfinished = self._path.read_text().split("\n") if self._path.exists() else [""]
        entries = [json.loads(line) for line in lines]
        if failed_hosts is not None:
            entries = [one for one in entries if one["kind"] != "failure" or one["host"] in failed_hosts]
        return Noted(entries, check_mode=self.check_mode)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def _unmanaged(entry: Mapping[str, Any]) -> dict[str, str]:
    return {"area": FLAVORS, "name": entry["name"], "message": entry["message"].removeprefix(f"{entry['name']}: ")}


def _hidden(change: Change, number: int) -> Change:
    bare = plain_change(change["area"], change["host"], f"number {number} {_HIDDEN}", change["action"])
    return {**bare, "loss": change["loss"] and _HIDDEN}


class Noted:
    def __init__(self, entries: Sequence[Entry], *, check_mode: bool) -> None:
        self._entries, self._check_mode = entries, check_mode
        # A playbook may import site twice, and have plays of its own. The last line counts all, and a report its site.
        self._starts = [place for place, entry in enumerate(entries) if entry["kind"] == "site"]
        since = entries[self._starts[-1] :] if self._starts else []
        self._of_site = since[: next((place + 1 for place, one in enumerate(since) if one["kind"] == "close"), None)]

    def sites(self) -> list[Noted]:
        """What was noted when each had ended."""
        return [Noted(self._entries[:end], check_mode=self._check_mode) for end in [*self._starts, None][1:]]

    @property
    def is_watched(self) -> bool:
        return any(entry["kind"] == "watched" for entry in self._entries)

    @property
    def due(self) -> Mapping[str, Any] | None:
        """The paths of a report that a playbook has announced, and has not come to."""
        marks = [entry for entry in self._entries if entry["kind"] in ("due", "reported", "site")]
        return marks[-1]["report"] if marks and marks[-1]["kind"] == "due" else None

    def of_site(self, kind: str) -> list[Entry]:
        return [entry for entry in self._of_site if entry["kind"] == kind]

    @property
    def parts(self) -> list[Part]:
        return [Part(*part) for entry in self.of_site("site") for part in entry["parts"]]

    def unfinished_hosts(self, area: str) -> list[str]:
        return sorted(filter(None, self._hosts("begun", area) - self._hosts("passed", area)))

    def site_account(self, *, has_ended: bool) -> Account:
        account = self._account(self._of_site, self._not_reached())
        return replace(account, is_of_site=True, has_ended=has_ended, sees_failures=self.is_watched)

    def run_account(self) -> Account:
        return self._account(self._entries, [part for site in self.sites() for part in site._not_reached()])

    def _account(self, entries: Sequence[Entry], not_reached: Sequence[Part]) -> Account:
        results = [entry for entry in entries if entry["kind"] == "result"]
        changes: list[Change] = [change for entry in results for change in entry["changes"]]
        if self._check_mode:  # nothing is written, so each further scan of the devices finds the same to do
            keys = (json.dumps(one) if one["area"] == DEVICES else place for place, one in enumerate(changes))
            changes = list(dict(zip(keys, changes)).values())
        areas = list(dict.fromkeys([*(part.area for part in self.parts), *(change["area"] for change in changes)]))
        # Hosts end in any order. Among the losses, those of running servers lead.
        changes.sort(
            key=lambda one: (not one["loss"], not one.get("servers"), areas.index(one["area"]), one["host"] or "")
        )
        failures = sorted(
            Failure(one["host"], one["task"], one["message"]) for one in entries if one["kind"] == "failure"
        )
        unmanaged = [one for entry in results for one in entry["unmanaged"]]
        return Account(self._check_mode, changes, failures, not_reached, unmanaged)

    def _not_reached(self) -> list[Part]:
        left = []
        for part in self.parts:
            begun = self._hosts("begun", part.area)
            hosts = [host for host in part.hosts if host not in begun]
            left += [Part(part.area, hosts)] if hosts or not begun else []
        return left

    def _hosts(self, kind: str, area: str) -> set[str | None]:
        return {entry["host"] for entry in self.of_site(kind) if entry["area"] == area}
