"""Read the files of a site, so that one which cannot be read is a finding and does not stop the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..codes import Code
from ..errors import FileError, InputError
from ..files.documents import read_documents
from ..findings import Finding, finding_of
from ..locations import Origin, located, roots_of

Reader = Callable[[str, str], bytes]  # from a path, and what to call it in an error, to the decrypted content


class SiteFiles:
    """The files that were read."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.contents: dict[str, bytes] = {}
        self.findings: list[Finding] = []

    def read(self, path: str) -> tuple[str, bytes]:
        if not os.path.isfile(path):  # a pipe would never end
            cause = "is not a regular file" if os.path.exists(path) else "does not exist, or is a dead link"
            raise FileError(path, f"{cause}. Put the file there.")
        self.contents[path] = self._reader(path, path)
        return path, self.contents[path]

    def roots(self, path: str) -> list[Origin]:
        return list(roots_of(read_documents(*self.read(path))))

    def located(self, findings: Sequence[Finding], origins: Iterable[Origin]) -> list[Finding]:
        return located(findings, origins, self.contents.items())

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            finding = finding_of(error, Code.UNREADABLE_FILE, path)
            self.findings.append(finding._replace(file=finding.subject))
