"""Read the files of a site, so that one which cannot be read is a finding and does not stop the others."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..codes import Code
from ..errors import InputError
from ..files.documents import read_documents
from ..findings import Finding
from ..places import Origin, located, roots_of

Reader = Callable[[str, str], bytes]  # from a path, and what to call it in an error, to the decrypted content

_AFTER_THE_NAME = re.compile(r"(?:, line (\d+))?[,:]? ")


class Shelf:
    """The files that were read."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.contents: dict[str, bytes] = {}
        self._asked_for: list[str] = []
        self.findings: list[Finding] = []

    def read(self, path: str) -> tuple[str, bytes]:
        self._asked_for.append(path)
        if not os.path.isfile(path):  # a pipe would never end
            cause = "is not a regular file" if os.path.exists(path) else "does not exist, or is a dead link"
            raise InputError(f"{path} {cause}. Put the file there.")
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
            message = str(error)
            culprit = max((one for one in (path, *self._asked_for) if message.startswith(one)), key=len, default="")
            after = _AFTER_THE_NAME.match(message, len(culprit)) if culprit else None
            text = message[after.end() :] if after else message
            text = f"it {text}" if after and after[0] == " " else text
            line, file = int(after[1]) if after and after[1] else None, culprit or path
            self.findings.append(Finding(Code.UNREADABLE_FILE, None, text, subject=file, file=file, line=line))
