"""The ways to erase an NVMe drive, and the choice between them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..hardware.errors import DeviceError

if TYPE_CHECKING:
    from ..hardware.nvme import Controller

# From the weakest up.
LEVELS = ("zero", "format", "crypto", "sanitize")


class Method(NamedTuple):
    """`setting` is the sanitize action or the secure erase setting. `bit` is its place in the sanitize capabilities."""

    name: str
    level: str
    setting: int = 0
    bit: int = 0

    def is_offered_by(self, controller: Controller) -> bool:
        """Only what is advertised counts: a drive may answer "success" to an erase that it does not have."""
        return {
            "sanitize": bool(controller.sanitize_bits & self.bit),
            "crypto": controller.formats and controller.formats_with_new_key,
            "format": controller.formats,
            "zero": True,
        }[self.level]

    def reaches(self, minimum: str) -> bool:
        return LEVELS.index(self.level) >= LEVELS.index(minimum)


# In order of preference.
METHODS = {
    method.name: method
    for method in (
        Method("sanitize_crypto", "sanitize", 4, 0x01),
        Method("sanitize_block", "sanitize", 2, 0x02),
        Method("sanitize_overwrite", "sanitize", 3, 0x04),
        Method("format_crypto", "crypto", 2),
        Method("format_user_data", "format", 1),
        Method("zero", "zero"),
    )
}


def choose(controller: Controller, minimum: str, fixed: str | None) -> Method:
    offered = [method for method in METHODS.values() if method.is_offered_by(controller)]
    for method in offered:
        if method.reaches(minimum) and fixed in (None, method.name):
            return method
    field, value = ("method", fixed) if fixed else ("minimum", minimum)
    names = ", ".join(method.name for method in offered)
    raise DeviceError(f"the profile's {field} is {value}, and the drive offers only {names}. Change the {field}.")
