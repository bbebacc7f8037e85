"""The reconciler's log: each problem once, for as long as it lasts."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable

from ..codes import Code
from ..findings import Finding

# Every port passes through these while Nova and Neutron plug it in, for which Nova allows so long by default.
_ON_THE_WAY, PATIENCE_SECONDS = (Code.PORT_NOT_READY, Code.UNSURE_IDENTITY), 300

log = logging.getLogger("metadata-reconciler")


class Logbook:
    def __init__(self) -> None:
        self._logged: set[tuple[int, str]] = set()
        self._waiting_since: dict[str, float] = {}

    def tell(self, findings: Iterable[Finding], problems: Iterable[str]) -> None:
        now, waiting = time.monotonic(), {}
        present = {(logging.WARNING, problem) for problem in problems}
        for finding in findings:
            level = logging.INFO if finding.code is Code.TRUNK_SUBPORT else logging.WARNING
            if finding.code in _ON_THE_WAY:
                waiting[finding.subject] = self._waiting_since.get(finding.subject, now)
                level = logging.INFO if now < waiting[finding.subject] + PATIENCE_SECONDS else level
            present.add((level, f"{finding.message} [{finding.code.label}]"))
        for level, text in sorted(present - self._logged):
            log.log(level, text)
        self._logged, self._waiting_since = present, waiting
