"""The devices that an entry stands for, as a set that can be compared with no device at hand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

# How many values each part can have, and with how many hexadecimal digits Nova writes it.
SIZES = {"function": 8, "slot": 32, "bus": 256, "domain": 2**16, "vendor_id": 2**16, "product_id": 2**16}
DIGITS = {"function": 1, "slot": 2, "bus": 2, "domain": 4, "vendor_id": 4, "product_id": 4}
ADDRESS_PARTS = ("domain", "bus", "slot", "function")


class Selection(NamedTuple):
    """Each part is a bit mask of the values that it lets through. A device has to pass all six."""

    function: int
    slot: int
    bus: int
    domain: int
    vendor_id: int
    product_id: int

    def overlaps(self, other: Selection) -> bool:
        return all(mine & theirs for mine, theirs in zip(self, other))

    def shared(self, other: Selection) -> Selection:
        return Selection(*(mine & theirs for mine, theirs in zip(self, other)))

    def without(self, other: Selection) -> Iterator[Selection]:
        """What is left, in pieces that do not overlap."""
        rest = list(self)
        for index, theirs in enumerate(other):
            if rest[index] & ~theirs:
                yield Selection._make([*rest[:index], rest[index] & ~theirs, *rest[index + 1 :]])
            rest[index] &= theirs
            if not rest[index]:
                return

    def only(self, part: str) -> str | None:
        """The value of a part that has just one."""
        mask: int = getattr(self, part)
        return f"{mask.bit_length() - 1:0{DIGITS[part]}x}" if mask and not mask & (mask - 1) else None


EVERYTHING = Selection(**{part: (1 << size) - 1 for part, size in SIZES.items()})


def one_device(address: str, vendor_id: str | None = None, product_id: str | None = None) -> Selection:
    """An ID that is not known may be any."""
    parts = {**dict(zip(ADDRESS_PARTS, re.split("[:.]", address))), "vendor_id": vendor_id, "product_id": product_id}
    return EVERYTHING._replace(**{part: 1 << int(text, 16) for part, text in parts.items() if text})


def is_within_reach(address: str) -> bool:
    """Nova passes over a device whose domain has more than 16 bits, such as one behind Intel VMD."""
    return int(address.partition(":")[0], 16) < SIZES["domain"]
