"""The change to Nova's file, and what speaks against it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ....codes import Code
from ....errors import InputError
from ....files.ini import Ini
from ....findings import Finding, listed
from ....releases import Target
from ..check.aliases import alias_findings
from ..check.devices import Matching, meant_to_burn
from ..check.entries import as_read, guesses, list_findings, release_findings, scheduler_findings
from ..check.hypervisor import needing_versions, version_findings
from ..check.losses import EMPTY_SCAN, NO_SCAN, doubts, losses, unclean_among
from ..files import HostConfig
from ..hypervisor import Versions
from ..orders import Order
from ..parse.entry import TAG, Entry
from ..parse.settings import REPORT, SECTION, SPEC, entries_in, file_findings, last_word, reports, under_old_names
from .edit import with_entries, with_reporting


class ConfigChange:
    """The file as it is and as it should be, among the others that Nova reads.

    Where a tool owns the file, it should be as the tool's next deploy would make it. An override replaces only the
    option of its own name, so the entries under the old names stay.
    """

    def __init__(
        self,
        found: HostConfig,
        wanted: Sequence[Entry] | None,
        devices: Sequence[Mapping[str, Any]] | None,
        target: Target,
        versions: Callable[[], Versions | str],
        *,
        force: bool,
    ) -> None:
        """`devices` are the host's in Placement, if they are known. Few lists need the `versions`."""
        self._versions = versions
        self._found, self._devices, self._force = found, devices, force
        self._unclean = None if devices is None else unclean_among(devices)
        self._hardware, self._target, is_owned = found.hardware, target, found.layout.owner is not None
        self.old = self.new = found.file
        usual, *self._other_orders = found.layout.orders
        earlier, self._later = self._around(usual)
        first, present, last = entries_in(earlier), entries_in([self.old]), entries_in(self._later)
        self.entries = present if wanted is None else [*(under_old_names(self.old) if is_owned else ()), *wanted]
        self._before, self._after = [*first, *present, *last], [*first, *self.entries, *last]
        self._read = as_read(self._after, target)
        self._burning = any(entry.one_time_use for entry in self._read)
        if present and wanted is not None and not wanted and not force:
            raise InputError(
                f"{SPEC} is an empty list, so every entry of {self.old.source} would be removed. "
                "Check the list. To remove them on purpose, set force."
            )
        if wanted is not None:
            self.new = with_entries(self.old, wanted, keep_old_names=is_owned)
            sides = map(self._around, (usual, *self._other_orders))
            # Also for a Nova that ignores the tag, which would otherwise not start after its upgrade.
            is_tagged = any(entry.one_time_use for entry in self._after)
            if is_tagged and not all(reports([*before, self.new, *after]) for before, after in sides):
                self.new = with_reporting(self.new)
        self.changes = self.new.text != self.old.text
        self._files: list[Ini] = [*earlier, self.new, *self._later]
        self.matching = Matching(self._read, self._hardware)
        self.is_reporting = reports(self._files)
        self.marked = sorted(meant_to_burn(self._after, self._hardware))

    def _around(self, order: Order) -> tuple[list[Ini], list[Ini]]:
        index = order.files.index(self.old.source)
        sides = order.files[:index], order.files[index + 1 :]
        before, after = ([self._found.others[name] for name in names if name in self._found.others] for names in sides)
        return before, after

    def findings(self) -> list[Finding]:
        findings = [*release_findings(self._after, self._target), *self._checks(), *self._withdrawn()]
        findings += self._hidden_in_other_orders({one.subject for one in findings if one.code is Code.NEVER_BURNED})
        # A list with errors is not written, and what it would lose says nothing about the corrected one.
        if not any(finding.blocks_writes for finding in findings):
            findings += [finding._replace(lenient=self._force) for finding in self._losses()]
        return findings

    def obstacle_to_undo(self) -> str | None:
        """The old file need not be the one that Nova runs with, so going back to it is checked like any change."""
        if self._unclean is None:
            return "no complete scan shows that its old list keeps every burn"
        findings = ConfigChange(self._found, None, self._devices, self._target, self._versions, force=False).findings()
        blocker = next((finding for finding in findings if finding.blocks_writes), None)
        return f"its old text has the error {blocker.code.label} ({blocker.subject})" if blocker else None

    def _checks(self) -> Iterator[Finding]:
        reporting = self.is_reporting
        yield from file_findings(self._files)
        yield from alias_findings(self._files, self._target)
        overruled = last_word(self._later, SECTION, REPORT)
        if self._burning and overruled and overruled[1] is False:
            text = f"Nova reads this line last, and it turns {REPORT} off. Remove it."
            yield Finding(Code.INVALID_DEVICE_SPEC, REPORT, text, subject=overruled[0])
            reporting = True  # said once, and not for each entry
        yield from list_findings(self._read, reporting)
        if needing_versions(self._read):
            yield from version_findings(self._read, self._versions())
        if self._hardware:
            yield from self.matching.findings(reporting)
        elif self._after:
            text = "Its sys shows no PCI device, so the entries were not held against any. Check root."
            yield Finding(Code.SUSPECT_DEVICE_SPEC, "root", text, subject=self._found.root)
            yield from guesses(self._read, reporting)
        if self._burning:
            is_new = not any(entry.may_burn for entry in self._before)
            yield from scheduler_findings(self._files, self.old.source if is_new else None)

    def _withdrawn(self) -> Iterator[Finding]:
        """The diff of an override does not show the entries that it takes the place of."""
        lost = [one for one in self._hardware if one.entry_among(self._before) and not one.entry_among(self._after)]
        if lost and self._found.layout.owner:
            text = (
                f"After the deploy, Nova no longer offers {listed([one.address for one in lost])}, because this list "
                f"replaces the {SPEC} that the tool has now. If that is not meant, add their entries."
            )
            yield Finding(Code.SUSPECT_DEVICE_SPEC, SPEC, text, subject=self.old.source)

    def _hidden_in_other_orders(self, reported: set[str]) -> Iterator[Finding]:
        if self._burning:
            yield from self._found.unread
        for order in self._other_orders:
            before, after = map(entries_in, self._around(order))
            entries = as_read([*before, *self.entries, *after], self._target)
            for finding in (*list_findings(entries, True), *Matching(entries, self._hardware).findings(True)):
                if (finding.code, finding.key) == (Code.NEVER_BURNED, TAG) and finding.subject not in reported:
                    reported.add(finding.subject)
                    cause = f" That is the order if nova-compute {order.when}. If it is not, set config_files."
                    yield finding._replace(text=finding.text + cause)

    def _losses(self) -> Iterator[Finding]:
        if self._unclean:
            yield from losses(self._before, self._after, self._unclean, self._hardware)
        elif self.changes and self._unclean is None:
            yield from doubts(self._before, self._after, NO_SCAN)
        elif self.changes and not self._devices and self._has_one_time_devices():
            # A scan that was filtered by the wrong host name is empty too.
            yield from doubts(self._before, self._after, EMPTY_SCAN)

    def _has_one_time_devices(self) -> bool:
        return any(device[TAG] for device in Matching(self._before, self._hardware).summary())
