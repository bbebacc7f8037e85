"""Read an entry's IDs and address as Nova does."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ....codes import Code
from ....expressions import SlowPatternError, starts_match
from ....fields import Vocabulary, duplicates_in
from ....findings import Finding
from ....spelling import did_you_mean
from ....values import shown
from ...model.addresses import pci_address
from ..model.selection import ADDRESS_PARTS, DIGITS, EVERYTHING, SIZES, Selection

IDS = ("vendor_id", "product_id")

_PARTS = Vocabulary({"domain": ["segment"], "bus": [], "slot": ["device", "dev"], "function": ["func", "fn"]})
_FORM = "Write it as domain:bus:slot.function, such as 0000:81:00.0, with * for any value."
_YAML = "Unquoted, YAML turns 0x144d, 0710 and 0000:03:00.0 into other numbers. Write it in quotes."


class Patterns:
    """`selection` is None if Nova could not read them, and `address` is set if they spell out a whole one."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.findings: list[Finding] = []
        self.address: str | None = None
        self._masks: dict[str, int] = {}
        for key in IDS:
            value = entry.get(key, "*")
            if self._is_text(key, value):
                # Nova trims only one of the two.
                self._number(key, key, value.strip() if key == "vendor_id" else value)
        address = entry.get("address")
        if isinstance(address, dict):
            self._expressions(address)
        elif address is not None and self._is_text("address", address):
            self._glob(address)
        refused = any(finding.code is Code.INVALID_DEVICE_SPEC for finding in self.findings)
        self.selection: Selection | None = None if refused else EVERYTHING._replace(**self._masks)

    def _refuse(self, key: str, text: str) -> None:
        self.findings.append(Finding(Code.INVALID_DEVICE_SPEC, key, text))

    def _is_text(self, key: str, value: object, label: str = "") -> bool:
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            self._refuse(key, f"{label or key} is the number {value}, and Nova needs text. {_YAML}")
        elif not isinstance(value, str):
            self._refuse(key, f"{label or key} is {shown(value)}, and Nova needs text. Give one value, in quotes.")
        return isinstance(value, str)

    def _number(self, key: str, part: str, text: str) -> None:
        if text == "*":
            return
        try:
            number = int(text, 16)
        except ValueError:
            number = -1
        if 0 <= number < SIZES[part]:
            self._masks[part] = 1 << number
            return
        label, fix = (key, "Take it from lspci -nn.") if key == part else (f"The {part} of the address", _FORM)
        self._refuse(key, f"{label} is {shown(text)}, not a hexadecimal number up to {SIZES[part] - 1:x}. {fix}")

    def _glob(self, address: str) -> None:
        front, _, function = address.partition(".")
        fields = front.split(":")
        if len(fields) > 3:
            self._refuse("address", f"address {shown(address)} has too many colons. {_FORM}")
            return
        for part, text in zip(("slot", "bus", "domain"), reversed(fields)):
            self._number("address", part, text.strip() or "*")
        if function:
            self._number("address", "function", function.strip())
        exact = EVERYTHING._replace(**self._masks)
        self._note_address([exact.only(part) or "*" for part in ADDRESS_PARTS])

    def _expressions(self, address: Mapping[str, Any]) -> None:
        self.findings += duplicates_in(address)
        for part, pattern in address.items():
            if part not in ADDRESS_PARTS:
                meant = _PARTS.field(part) or _PARTS.unknown(part).suggestion
                hint = did_you_mean(meant, f"Its parts are {', '.join(ADDRESS_PARTS)}.")
                text = f"Nova ignores {shown(part)} in an address, and so takes more devices. {hint}"
                self.findings.append(Finding(Code.MISTYPED_TAG, "address", text, meant))
            elif self._is_text("address", pattern, f"The {part} of the address"):
                self._expression(part, pattern)
        self._note_address([str(address.get(part)) for part in ADDRESS_PARTS])

    def _expression(self, part: str, pattern: str) -> None:
        label = f"The {part} of the address, {shown(pattern)},"
        try:
            self._masks[part] = _mask_of(part, pattern)
        except SlowPatternError as error:
            self._refuse("address", str(error))
            return
        except (re.error, OverflowError, RecursionError):
            self._refuse("address", f"{label} is not a regular expression. Correct it; any value is .* here.")
            return
        if not self._masks[part]:
            text = f"{label} matches nothing. Nova compares it with {DIGITS[part]} hexadecimal digits in lower case."
            self.findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, "address", text))
        elif pattern.isalnum() and len(pattern) < DIGITS[part]:
            whole = pattern.zfill(DIGITS[part])
            text = f"{label} matches every {part} that starts so. Did you mean {whole}?"
            self.findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, "address", text, whole))

    def _note_address(self, parts: list[str]) -> None:
        text = "{}:{}:{}.{}".format(*parts)
        self.address = text if pci_address(text) == text else None


@cache
def _mask_of(part: str, pattern: str) -> int:
    texts = [f"{value:0{DIGITS[part]}x}" for value in reversed(range(SIZES[part]))]
    return int("".join("1" if matches else "0" for matches in starts_match(pattern, texts)), 2)
