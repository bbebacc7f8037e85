"""Sets of CPU numbers, held as ranges so that 0-99999999999 costs no more than 0-3."""

from __future__ import annotations

from collections.abc import Iterable, Iterator


class CpuSet:
    def __init__(self, spans: Iterable[tuple[int, int]] = ()) -> None:
        """Each span is a first and a last number."""
        self._spans: list[tuple[int, int]] = []
        for first, last in sorted(spans):
            if self._spans and first <= self._spans[-1][1] + 1:
                self._spans[-1] = self._spans[-1][0], max(last, self._spans[-1][1])
            elif first <= last:
                self._spans.append((first, last))

    @classmethod
    def first(cls, count: int) -> CpuSet:
        return cls([(0, count - 1)])

    @classmethod
    def parse(cls, text: str) -> CpuSet | None:
        """Read 0-3,^1 as Nova does: exclusions apply last, wherever they stand. None if Nova cannot."""
        included: list[tuple[int, int]] = []
        excluded: list[tuple[int, int]] = []
        for part in filter(None, map(str.strip, text.split(","))):
            start, dash, end = part.removeprefix("^").partition("-")
            try:
                span = int(start), int(end if dash else start)
            except ValueError:
                return None
            if span[0] > span[1]:
                return None
            (excluded if part.startswith("^") else included).append(span)
        return cls(included) - cls(excluded)

    @property
    def size(self) -> int:
        return sum(last - first + 1 for first, last in self._spans)

    @property
    def highest(self) -> int:
        return self._spans[-1][1] if self._spans else -1

    def __iter__(self) -> Iterator[int]:
        return (number for first, last in self._spans for number in range(first, last + 1))

    def __bool__(self) -> bool:
        return bool(self._spans)

    def __sub__(self, other: CpuSet) -> CpuSet:
        left = []
        for first, last in self._spans:
            for gap_first, gap_last in other._spans:
                if gap_first <= last and gap_last >= first:
                    left.append((first, gap_first - 1))
                    first = gap_last + 1
            left.append((first, last))
        return CpuSet(span for span in left if span[0] <= span[1])

    def __str__(self) -> str:
        return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self._spans)
