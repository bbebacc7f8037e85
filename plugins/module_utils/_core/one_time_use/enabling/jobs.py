"""From the options of nova_pci_config to its result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, codes_named, fail_on_error, silence
from ...plan import Run
from ..addresses import host_names
from ..pool import unpack_pool
from ..protection import Expected, ExpectedDevice
from . import disk
from .check import guesses, list_findings, scheduler_findings
from .edit import excerpt, with_entries, with_reporting
from .entry import TAG, Entry
from .guard import EMPTY_SURVEY, NO_SURVEY, doubts, losses, unclean_among
from .hardware import devices_under
from .ini import Ini
from .matching import Matching, meant_to_burn
from .offline import given_entries
from .orders import Order, reading_orders
from .settings import REPORT, SECTION, SPEC, entries_in, file_findings, last_word, reports

Options = Mapping[str, Any]


def configure_pci(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored, writing = codes_named(options["ignore"]), options[SPEC] is not None
    if options[TAG] and not writing:
        raise InputError(f"{TAG} tags the entries of {SPEC}, which is not given. Give {SPEC}, or leave {TAG} out.")
    with disk.locked(options["path"]), Notes(ignored) as notes:
        plan = _Plan(options, given_entries(options)[0] if writing else None)
        if writing:
            notes.add_or_stop(plan.findings())
        else:
            notes.add(silence(plan.findings(), ignored))
            fail_on_error(notes.findings)
        if plan.changes:
            disk.refuse_hard_links(options["path"])
            if not run.check_mode:
                disk.replace(plan.old, plan.new)
    name = f"{options['path']} [{SECTION}]"
    changes = [{"name": name, "action": "update"}] if plan.changes else []
    result = {**plan.summary(), "changes": changes, "findings": as_dicts(notes.findings)}
    if run.diff and plan.changes:
        sides = {"before": excerpt(plan.old), "after": excerpt(plan.new)}
        result["diff"] = [{"before_header": name, "after_header": name, **sides}]
    return result


class _Plan:
    """The file as it is and as it should be, among the others that Nova reads."""

    def __init__(self, options: Options, wanted: Sequence[Entry] | None) -> None:
        self._options = options
        self._names = host_names(options["host"])
        self._pool = None if options["pool"] is None else unpack_pool(options["pool"])
        self._devices = self._surveyed()
        self._unclean = None if self._devices is None else unclean_among(self._devices)
        self._hardware = devices_under(options["root"])
        self.old = self.new = disk.read(options["path"])
        usual, *self._other_orders = reading_orders(options["path"], options["config_files"] or None)
        self._others = {name: disk.read(name) for name in usual.files if name != options["path"]}
        self._unread = self._read_siblings()
        earlier, self._later = self._around(usual)
        first, found, last = entries_in(earlier), entries_in([self.old]), entries_in(self._later)
        self._own = found if wanted is None else wanted
        self._before, self._after = [*first, *found, *last], [*first, *self._own, *last]
        self._burning = any(entry.one_time_use for entry in self._after)
        if found and not self._own and not options["force"]:
            raise InputError(
                f"{SPEC} is an empty list, so every entry of {options['path']} would be removed. "
                "Check the list. To remove them on purpose, set force."
            )
        if wanted is not None:
            self.new = with_entries(self.old, wanted)
            sides = map(self._around, (usual, *self._other_orders))
            if self._burning and not all(reports([*before, self.new, *after]) for before, after in sides):
                self.new = with_reporting(self.new)
        self.changes = self.new.text != self.old.text
        self._files: list[Ini] = [*earlier, self.new, *self._later]
        self._matching = Matching(self._after, self._hardware)

    def _surveyed(self) -> list[dict[str, Any]] | None:
        if self._pool is None:
            devices: list[dict[str, Any]] | None = self._options["devices"]
            return devices
        self._pool.refuse_shared_name(self._options["host"])
        # A survey with a gap proves nothing.
        is_whole = self._pool.is_whole_for(self._names)
        return [device.as_dict() for device in self._pool.devices_of(self._names)] if is_whole else None

    def _read_siblings(self) -> list[Finding]:
        """Nova may not read these at all, so one that cannot be read stops nothing."""
        findings = []
        for name in sorted({name for order in self._other_orders for name in order.files} - self._others.keys()):
            try:
                self._others[name] = disk.read(name)
            except InputError as error:
                text = f"If nova-compute reads this file, its entries may hide a tag. {error} Or set config_files."
                findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, "config_files", text, subject=name))
        return findings

    def _around(self, order: Order) -> tuple[list[Ini], list[Ini]]:
        index = order.files.index(self._options["path"])
        sides = order.files[:index], order.files[index + 1 :]
        before, after = ([self._others[name] for name in names if name in self._others] for names in sides)
        return before, after

    def summary(self) -> dict[str, Any]:
        marked = sorted(meant_to_burn(self._after, self._hardware))
        expected = Expected(self._names, tuple(ExpectedDevice(one, False, True, False) for one in marked))
        unlisted = [] if self._pool is None else expected.unlisted(self._pool.providers)
        return {
            "expected": expected.as_dict(),
            "unprotected": list(map(expected.provider, unlisted)),
            "changed": self.changes,
            SPEC: [entry.line() for entry in self._own],
            REPORT: reports(self._files),
            "matched": self._matching.summary(),
        }

    def findings(self) -> list[Finding]:
        findings = list(self._checks())
        findings += self._hidden_in_other_orders({one.subject for one in findings if one.code is Code.NEVER_BURNED})
        # A list with errors is not written, and what it would lose says nothing about the corrected one.
        if not any(finding.blocks_writes for finding in findings):
            findings += [finding._replace(lenient=self._options["force"]) for finding in self._losses()]
        return findings

    def _checks(self) -> Iterator[Finding]:
        reporting = reports(self._files)
        yield from file_findings(self._files)
        overruled = last_word(self._later, SECTION, REPORT)
        if self._burning and overruled and overruled[1] is False:
            text = f"Nova reads this line last, and it turns {REPORT} off. Remove it."
            yield Finding(Code.INVALID_DEVICE_SPEC, REPORT, text, subject=overruled[0])
            reporting = True  # said once, and not for each entry
        yield from list_findings(self._after, reporting)
        if self._hardware:
            yield from self._matching.findings(reporting)
        elif self._after:
            text = "Its sys shows no PCI device, so the entries were not held against any. Check root."
            yield Finding(Code.SUSPECT_DEVICE_SPEC, "root", text, subject=self._options["root"])
            yield from guesses(self._after, reporting)
        if self._burning:
            is_new = not any(entry.may_burn for entry in self._before)
            yield from scheduler_findings(self._files, self.old.source if is_new else None)

    def _hidden_in_other_orders(self, reported: set[str]) -> Iterator[Finding]:
        if self._burning:
            yield from self._unread
        for order in self._other_orders:
            before, after = map(entries_in, self._around(order))
            entries = [*before, *self._own, *after]
            for finding in (*list_findings(entries, True), *Matching(entries, self._hardware).findings(True)):
                if (finding.code, finding.key) == (Code.NEVER_BURNED, TAG) and finding.subject not in reported:
                    reported.add(finding.subject)
                    cause = f" That is the order if nova-compute {order.when}. If it is not, set config_files."
                    yield finding._replace(text=finding.text + cause)

    def _losses(self) -> Iterator[Finding]:
        if self._unclean:
            yield from losses(self._before, self._after, self._unclean, self._hardware)
        elif self.changes and self._unclean is None:
            yield from doubts(self._before, self._after, NO_SURVEY)
        elif self.changes and not self._devices and self._has_one_time_devices():
            # A survey that was filtered by the wrong host name is empty too.
            yield from doubts(self._before, self._after, EMPTY_SURVEY)

    def _has_one_time_devices(self) -> bool:
        return any(device[TAG] for device in Matching(self._before, self._hardware).summary())
