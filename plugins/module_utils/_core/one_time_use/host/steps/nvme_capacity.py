"""Bring all of a drive's capacity into namespaces, whatever its last user deleted or shrank.

Drives allocate in units that they need not state, so only the drive's refusal shows that a rest fits in no namespace.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ..hardware.errors import DeviceError
from ..hardware.namespaces import Claims
from ..hardware.nvme import (
    ALL_NAMESPACES,
    NO_CAPACITY,
    NO_FREE_ID,
    UNSUPPORTED,
    BlockFormat,
    Namespace,
    Nvme,
    RejectedError,
)
from .nvme_layout import plain_format
from .work import Deadline, Work

_USUAL_UNIT = 1024**3
_BY_HAND = "Sanitize it with command and verify steps, or replace it."


class Capacity:
    """`level` is that of the erase. A sanitize reaches all, a format a namespace's padding too, zeros only blocks."""

    def __init__(
        self, nvme: Nvme, claims: Claims, work: Work, deadline: Deadline, level: str, block_size: int | None
    ) -> None:
        self._nvme, self._claims, self._work, self._deadline = nvme, claims, work, deadline
        self._level, self._block_size = level, block_size
        self._namespaces: Sequence[Namespace] = ()
        self._created: list[int] = []
        self._keeps_layout = False
        self._controller = nvme.controller()

    @contextlib.contextmanager
    def in_view(self, namespaces: Sequence[Namespace], *, keep_layout: bool | None) -> Iterator[Sequence[Namespace]]:
        """The namespaces to erase. Unless `keep_layout` is false, those that were added are deleted afterwards."""
        if not self._controller.manages_namespaces:
            yield namespaces
            return
        self._namespaces = namespaces
        self._keeps_layout = keep_layout is not False and bool(namespaces)  # a drive with no namespace is no use
        if self._controller.unallocated:
            self._work.note(unallocated_bytes=self._controller.unallocated)
        try:
            self._gather(may_rebuild=not (keep_layout and namespaces))
            yield self._namespaces
        except (DeviceError, OSError):
            with contextlib.suppress(DeviceError):
                self._take_back()
            raise
        self._work.read_back["capacity"] = {
            "total_bytes": self._controller.total or None,
            "leftover_bytes": self._controller.unallocated,
            "padding_bytes": self._padding,
        }
        self._take_back()

    @property
    def _usable(self) -> int:
        return sum(namespace.capacity for namespace in self._namespaces)

    @property
    def _padding(self) -> int:
        """Allocated, and past the last block of its namespace."""
        return max(self._controller.total - self._controller.unallocated - self._usable, 0)

    @property
    def _is_rest_small(self) -> bool:
        """Whether a unit of allocation could explain what is unallocated."""
        return self._controller.unallocated < max(_USUAL_UNIT, self._controller.total // 100)

    def _gather(self, *, may_rebuild: bool) -> None:
        total, unallocated = self._controller.total, self._controller.unallocated
        negligible = total // 1000
        is_sanitized = self._level == "sanitize"
        if self._namespaces and is_sanitized and (self._keeps_layout or unallocated + self._padding <= negligible):
            return
        # As from the factory, some drives have a namespace of their full size, which they would not make again.
        if 0 < total <= self._usable and self._is_rest_small:
            return
        if not total and not unallocated:
            self._require_full()
            return
        is_padded = self._padding > (0 if self._level == "zero" else total if self._keeps_layout else negligible)
        if is_padded or not self._fill():
            if not may_rebuild:
                raise DeviceError(
                    f"{self._controller.unallocated + self._padding} bytes may hold data, and can be reached only by "
                    "a sanitize or by making the namespaces anew. Take keep_layout off the step."
                )
            self._rebuild()
        if not self._is_rest_small and not is_sanitized:
            rest = self._controller.unallocated
            raise DeviceError(f"the drive makes no namespace of {rest} bytes, which may hold data. {_BY_HAND}")

    def _require_full(self) -> None:
        """For a drive that states no capacity, which does not show that none is free."""
        if self._nvme.denies_creating():
            return
        try:
            nsid = self._create(1, self._format())
        except RejectedError as error:
            if error.status == UNSUPPORTED:
                return
            if error.status != NO_FREE_ID:
                raise
        else:
            if nsid is None:
                return
            self._nvme.delete(nsid)
        raise DeviceError(f"the drive does not state its capacity, so some may lie outside its namespaces. {_BY_HAND}")

    def _fill(self) -> bool:
        """Add a namespace over what is unallocated. False if that leaves a rest that a larger one might hold."""
        block_format = self._format()
        if self._controller.unallocated < block_format.size:
            return True
        # With every ID in use, a drive may answer "no room" to any size.
        if 0 < self._controller.highest_nsid <= len(self._namespaces):
            return False
        try:
            self._add(block_format, 0)
        except RejectedError as error:
            if error.status not in (NO_FREE_ID, UNSUPPORTED):
                raise
            return False
        return self._is_rest_small or not self._namespaces

    def _rebuild(self) -> None:
        """One namespace in place of all, as large as the drive will make it."""
        block_format, before, old = self._format(), self._usable, [one.nsid for one in self._namespaces]
        self._work.touched = True
        for nsid in old:
            try:
                self._claims.delete(nsid)
            except RejectedError as error:
                if error.status != UNSUPPORTED or nsid != old[0]:
                    raise
                # Then no tenant could delete one either.
                self._namespaces = self._claims.renew()
                return
        self._work.note(deleted=old)
        self._keeps_layout = False
        self._namespaces, self._controller, self._created = (), self._nvme.controller(), []
        self._add(block_format, before // block_format.size)
        if self._usable < before:
            raise DeviceError(
                f"its namespaces held {before} bytes, and after their deletion the drive gives only {self._usable}. "
                "Restore its size with the maker's tool; a later run takes it as it is."
            )

    def _add(self, block_format: BlockFormat, likely: int) -> None:
        most = self._controller.unallocated // block_format.size
        nsid = self._create(most, block_format) if most else None
        if nsid is None:
            blocks = self._largest(most, block_format, likely)
            if not blocks:
                return
            nsid = self._create(blocks, block_format)
            if nsid is None:
                raise DeviceError(f"the drive refuses a namespace of {blocks} blocks, which it just made. Run again.")
        self._created.append(nsid)
        self._work.note(created=list(self._created))
        self._nvme.attach(nsid, self._controller)
        self._namespaces, self._controller = self._claims.renew(), self._nvme.controller()

    def _largest(self, refused: int, block_format: BlockFormat, likely: int) -> int:
        """The most blocks that the drive accepts, by halving. The likely answers come first, to spare the drive."""
        fits, rounded = 0, refused - refused % (_USUAL_UNIT // block_format.size)
        guesses = [rounded, rounded + 1, *([likely, likely + 1] if likely else [])]
        while refused - fits > 1:
            blocks = next((guess for guess in guesses if fits < guess < refused), (fits + refused) // 2)
            nsid = self._create(blocks, block_format)
            if nsid is None:
                refused = blocks
            else:
                self._nvme.delete(nsid)
                fits = blocks
        return fits

    def _create(self, blocks: int, block_format: BlockFormat) -> int | None:
        """None if the drive says that it has no room."""
        self._deadline.left("making a namespace")
        before = self._nvme.allocated()
        try:
            self._nvme.create(blocks, block_format)
        except RejectedError as error:
            if error.status != NO_CAPACITY:
                raise
            return None
        new = [nsid for nsid in self._nvme.allocated() if nsid not in before]
        if len(new) != 1:
            raise DeviceError(f"the drive did not make the namespace that it confirmed. {_BY_HAND}")
        return new[0]

    def _format(self) -> BlockFormat:
        if self._namespaces:  # some drives want one format for all
            return self._namespaces[0].format
        return plain_format(self._nvme.namespace(ALL_NAMESPACES).formats, self._block_size)

    def _take_back(self) -> None:
        for nsid in self._created if self._keeps_layout else ():
            self._claims.delete(nsid)
