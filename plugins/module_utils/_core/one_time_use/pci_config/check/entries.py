"""What is wrong with a list of entries as a whole, as far as can be told with no device at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....codes import Code
from ....files.ini import Ini
from ....findings import Finding
from ....releases import Target
from ..parse.entry import TAG, Entry, claims
from ..parse.settings import REPORT, last_word

NO_VFS = f"Nova does not start with {TAG} on a virtual function, even if it is false."

# The product IDs of widespread virtual functions: Intel's NICs and QuickAssist, and NVIDIA's ConnectX.
_VIRTUAL_FUNCTIONS = {
    "8086": ("0443", "10ca", "10ed", "1515", "1520", "154c", "1565", "1889", "37c9", "37cd", "4941"),
    "15b3": ("1004", "1014", "1016", "1018", "101a", "101c", "101e"),
}


def as_read(entries: Sequence[Entry], target: Target) -> list[Entry]:
    """By the newest release that the cloud may be, so that a doubt softens nothing that would stop Nova."""
    return [entry.on(max(target.releases)) for entry in entries]


def release_findings(entries: Sequence[Entry], target: Target) -> list[Finding]:
    return target.judge(lambda release: [finding for entry in entries for finding in entry.lacked_by(release)])


def offline_findings(entries: Sequence[Entry], reporting: bool, target: Target) -> list[Finding]:
    read = as_read(entries, target)
    return [*release_findings(entries, target), *list_findings(read, reporting), *guesses(read, reporting)]


def list_findings(entries: Sequence[Entry], reporting: bool) -> Iterator[Finding]:
    for index, entry in enumerate(entries):
        yield from entry.findings
        yield from (found.about(entry.subject) for found in _placement_findings(entry, reporting))
        yield from _hidden(entry, entries[:index])


def guesses(entries: Sequence[Entry], reporting: bool) -> Iterator[Finding]:
    """What the devices themselves would settle."""
    for index, entry in enumerate(entries):
        if entry.selection is None or not bars_virtual_functions(entry, reporting):
            continue
        vendor, product = entry.selection.only("vendor_id"), entry.selection.only("product_id")
        if product in _VIRTUAL_FUNCTIONS.get(vendor or "", ()):
            text = f"{vendor}:{product} is a virtual function. {NO_VFS} Remove the tag, or name the physical function."
            yield Finding(Code.INVALID_DEVICE_SPEC, TAG, text, subject=entry.subject)
        elif entry.resource_class == "SRIOV_NET_VF" or "trusted" in entry.stated:
            text = f"It seems to be for virtual functions. {NO_VFS} If it is, remove the tag."
            yield Finding(Code.SUSPECT_DEVICE_SPEC, TAG, text, subject=entry.subject)
        takers = _takers(entry, entries[:index])
        if entry.burns and None in takers:
            for earlier in filter(None, takers):
                if takes_by_mistake(earlier):
                    text = (
                        f"A device that also matches {earlier.subject} would go by that entry, and never be burned. "
                        "Put this one first, or give both their vendor_id and product_id."
                    )
                    yield Finding(Code.SUSPECT_DEVICE_SPEC, TAG, text, subject=entry.subject)


def bars_virtual_functions(entry: Entry, reporting: bool) -> bool:
    """Nova objects to the tag only when it builds a provider."""
    return TAG in entry.stated and entry.is_reported and (reporting or entry.one_time_use)


def takes_by_mistake(earlier: Entry) -> bool:
    """An entry that says false is an exception made on purpose."""
    return not earlier.burns and earlier.flag(TAG) is not False


def is_hidden(entry: Entry, earlier: Sequence[Entry]) -> bool:
    takers = _takers(entry, earlier)
    return bool(takers) and None not in takers


def scheduler_findings(files: Sequence[Ini], first_use: str | None = None) -> Iterator[Finding]:
    """The option belongs to the controllers, so its absence here is worth a word only once: at `first_use`."""
    word = last_word(files, "filter_scheduler", "pci_in_placement")
    subject = (None if word[1] else word[0]) if word else first_use
    if subject:
        text = (
            "Without [filter_scheduler]pci_in_placement, Nova chooses PCI devices without asking Placement, and so "
            "cannot tell a burned one. Set it to true for nova-api, nova-scheduler and nova-conductor."
        )
        yield Finding(Code.SUSPECT_DEVICE_SPEC, "pci_in_placement", text, subject=subject)


def _placement_findings(entry: Entry, reporting: bool) -> Iterator[Finding]:
    if entry.one_time_use and not reporting:
        text = f"Nova does not start with {TAG} unless [pci]{REPORT} is on. Set it to true."
        yield Finding(Code.INVALID_DEVICE_SPEC, REPORT, text)
    if entry.stated.get("devname") and not entry.stated.get("address") and (reporting or entry.one_time_use):
        text = f"With {REPORT}, which {TAG} needs, Nova refuses devname in any entry. Give the device's address."
        yield Finding(Code.INVALID_DEVICE_SPEC, "devname", text, "address")


def _takers(entry: Entry, earlier: Sequence[Entry]) -> list[Entry | None]:
    """The earlier entries that get some of its devices, and None if any device is left to it."""
    pieces = [entry.selection] if entry.selection and all(entry.selection) else []
    return list(dict.fromkeys(taker for taker, _ in claims(earlier, pieces)))


def _hidden(entry: Entry, earlier: Sequence[Entry]) -> Iterator[Finding]:
    if not is_hidden(entry, earlier):
        return
    takers = [taker for taker in _takers(entry, earlier) if taker]
    unsafe = next((taker for taker in takers if entry.burns and not taker.burns), None)
    if unsafe:
        text = f"Nova uses the first entry that matches, and {unsafe.subject} does not burn. Put this one before it."
        yield Finding(Code.NEVER_BURNED, TAG, text, subject=entry.subject)
    elif entry.address is None or entry.address in (taker.address for taker in takers) or entry.burns:
        # Otherwise it may still get the virtual functions of the address that it spells out.
        text = f"Its devices go to {takers[0].subject}, which comes first. Remove this entry, or put it before that."
        yield Finding(Code.SUSPECT_DEVICE_SPEC, None, text, subject=entry.subject)
