"""Give findings their file and line. Parsers note where each subject stands; the rest is done only for a finding."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .codes import Code
from .fields import Vocabulary
from .files.documents import Document
from .files.lines import Outline, Path, Step, outline_of
from .files.overrides import overrides
from .findings import Finding
from .spelling import squashed

_PAIR_KEY = re.compile(r"(?<![\w:.-])([\w:.-]{1,255})=")


class Layout(NamedTuple):
    """What helps to find a key in one kind of entry."""

    fields: Vocabulary | None = None  # its other spellings
    lenders: Callable[[Origin], Iterable[str]] | None = None  # the subjects that it takes keys from


class Origin(NamedTuple):
    subject: str
    source: str
    path: Path
    data: Any
    layout: Layout = Layout()

    def below(self, step: Step) -> Origin:
        return Origin(self.subject, self.source, (*self.path, step), self.data[step], self.layout)

    def named(self, subject: str, layout: Layout | None = None) -> Origin:
        return Origin(subject, self.source, self.path, self.data, layout or self.layout)

    def entries(self) -> list[Origin]:
        """The items of a list. Anything else is one entry that stands alone."""
        return [self.below(index) for index in range(len(self.data))] if isinstance(self.data, list) else [self]


def roots_of(documents: Iterable[Document]) -> Iterator[Origin]:
    numbers: Counter[str] = Counter()
    for source, data in documents:
        yield Origin(source, source, (numbers[source],), data)
        numbers[source] += 1


def located(
    findings: Sequence[Finding], origins: Iterable[Origin], files: Iterable[tuple[str, bytes]]
) -> list[Finding]:
    """A finding whose subject is in none of the files stays as it is."""
    if not findings:
        return []
    locator = _Locator(origins, dict(files))
    return [finding if finding.file else locator.place(finding) for finding in findings]


class _Locator:
    def __init__(self, origins: Iterable[Origin], contents: dict[str, bytes]) -> None:
        self._contents = contents
        self._origins: dict[str, list[Origin]] = defaultdict(list)
        for origin in origins:
            self._origins[origin.subject].append(origin)
        self._outlines: dict[str, Outline] = {}
        self._keys: dict[int, dict[str, Path]] = {}

    def place(self, finding: Finding) -> Finding:
        own = self._origins.get(finding.subject)
        if not own:
            return finding
        if finding.code is Code.DUPLICATE_NAME:
            own = own[-1:]
        elif overrides(own[-1].source, own[0].source):
            own = own[::-1]
        hits = ((origin, self._inside(origin, finding)) for origin in self._with_lenders(own))
        origin, path = next(((origin, path) for origin, path in hits if path), (own[0], ()))
        if origin.source not in self._contents:
            return finding
        if origin.source not in self._outlines:
            self._outlines[origin.source] = outline_of(origin.source, self._contents[origin.source])
        return finding._replace(file=origin.source, line=self._outlines[origin.source].line_at((*origin.path, *path)))

    def _with_lenders(self, own: Sequence[Origin]) -> Iterator[Origin]:
        yield from own
        for subject in own[0].layout.lenders(own[0]) if own[0].layout.lenders else ():
            yield from self._origins.get(subject, ())

    def _inside(self, origin: Origin, finding: Finding) -> Path:
        key, data = finding.key, origin.data
        start = _followed(finding.path, data, origin.layout.fields)
        for step in start:
            data = data[step]
        if not key or not isinstance(data, (dict, list)):
            return start
        if isinstance(data, dict) and key in data:
            return (*start, key)
        if id(data) not in self._keys:
            self._keys[id(data)] = _keys_in(data, origin.layout.fields)
        keys = self._keys[id(data)]
        return (*start, *(keys.get(key) or keys.get(squashed(key)) or ()))


def _followed(path: Path, data: Any, fields: Vocabulary | None) -> Path:
    """A finding's path as the file spells it, as far as the file has it."""
    found: list[Step] = []
    for step in path:
        if isinstance(step, int) != isinstance(data, list):
            continue  # one entry may stand for a list, and a file may hold just the list
        if isinstance(data, dict):
            spelled = (
                word
                for word in data
                if (fields and fields.field(word)) == step or squashed(word) == squashed(str(step))
            )
            step = step if step in data else next(spelled, step)
        try:
            data = data[step]
        except (LookupError, TypeError):
            break
        found.append(step)
    return tuple(found)


def _keys_in(data: Any, fields: Vocabulary | None) -> dict[str, Path]:
    """Each key at its shallowest place, by every spelling. In a list, KEY=VALUE and a bare name count as keys."""
    exact: dict[str, Path] = {}
    loose: dict[str, Path] = {}
    queue: list[tuple[Path, Any]] = [((), data)]
    for path, parent in queue:
        for step, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
            here = (*path, step)
            if isinstance(step, str):
                exact.setdefault(step, here)
                loose.setdefault((fields.field(step) if fields and not path else None) or squashed(step), here)
            elif isinstance(value, str):
                exact.setdefault(value.partition("=")[0], here)
            if isinstance(value, str) and "=" in value:  # several pairs in one text
                loose.update({key: here for key in _PAIR_KEY.findall(value) if key not in loose})
            if isinstance(value, (dict, list)):
                queue.append((here, value))
    return {**loose, **exact}
