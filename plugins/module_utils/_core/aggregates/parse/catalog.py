"""Find the aggregates in documents of any accepted shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import duplicates_in
from ...files.documents import Document
from ...files.overrides import Overridable
from ...files.templating import is_templated
from ...findings import Finding
from ...locations import Layout, Origin, roots_of
from ...spelling import closest, squashed
from ...values import as_boolean, as_text, shown
from ..model.stated import Catalog, StatedAggregate
from .entry import FIELDS, parse_aggregate
from .hosts import TEMPLATED
from .references import References


def parse_catalog(documents: Iterable[Document]) -> Catalog:
    reader = _Reader()
    for root in roots_of(documents):
        reader.read(root)
    aggregates = reader.aggregates.entries
    for name, times in Counter(one.name for one in aggregates).items():
        if times > 1:
            text = f"{times} aggregates have this name. Join them, or rename one."
            reader.findings.append(Finding(Code.DUPLICATE_NAME, "name", text, subject=name))
    return Catalog(aggregates, reader.findings, reader.origins, frozenset(FIELDS.names_in(reader.unread)))


class _Reader:
    def __init__(self) -> None:
        self.aggregates: Overridable[StatedAggregate] = Overridable()
        self.findings: list[Finding] = []
        self.origins: list[Origin] = []
        self.unread: list[Any] = []
        self._numbers: Counter[str] = Counter()

    def read(self, root: Origin) -> None:
        data, references = root.data, References(root)
        self.origins.append(root)
        is_outer = isinstance(data, dict) and not _has_name(data)
        headings = [word for word in data if _is_heading(word, data[word])] if is_outer else []
        if not headings:
            self._section(root, references)
            return
        self.findings += [finding.about(root.source) for finding in duplicates_in(data)]
        for heading in _outermost(root, headings):
            self._section(references.followed(root.below(heading)), references)
        for word in data:
            if word not in headings and word not in references.used and not word.startswith("."):
                text = f"{shown(word)} is not a list of aggregates, and no such list names it. It is not used."
                self.findings.append(Finding(Code.UNKNOWN_FIELD, word, text, subject=root.source))
                self.unread.append({word: data[word]})

    def _section(self, section: Origin, references: References) -> None:
        data = section.data
        if isinstance(data, dict) and not _has_name(data):
            self.findings += [finding.about(section.source) for finding in duplicates_in(data)]
            for name in (name for name in data if not name.startswith(".")):
                self._entry(references.followed(section.below(name)), references, name)
        elif isinstance(data, (dict, list)):
            for entry in references.entries(section):
                self._entry(entry, references)
        elif isinstance(data, str) and is_templated(data):
            raise InputError(f"{section.source}: the list {TEMPLATED}")
        elif data is not None:
            raise InputError(f"{section.source} is not a list of aggregates. Give one, or a mapping of them by name.")

    def _entry(self, origin: Origin, references: References, name: str | None = None) -> None:
        self._numbers[origin.source] += 1
        subject, entry = f"{origin.source}, entry {self._numbers[origin.source]}", references.filled(origin.data)
        if isinstance(entry, dict):
            if name is not None and not _has_name(entry):
                entry["name"] = name
            aggregate, problems = parse_aggregate(entry, subject)
            subject = aggregate.name
            if below := self.aggregates.below(subject, origin.source):
                aggregate, problems = parse_aggregate(entry, subject, below)
            self.findings += self.aggregates.missed_by(subject, origin.source) if aggregate.absent else []
            self.aggregates.put(subject, origin.source, aggregate)
            self.unread += [{word: value} for word, value in entry.items() if not FIELDS.field(word)]
        elif isinstance(entry, str) and is_templated(entry):
            problems = [Finding(Code.INVALID_FIELD, None, f"the entry {TEMPLATED}")]
        else:
            meant = closest(squashed(name), ["aggregates", "hostaggregates"]) and "aggregates" if name else None
            fix = f"Did you mean {meant}?" if meant else "Give a mapping with name, hosts and metadata."
            problems = [Finding(Code.INVALID_FIELD, None, f"{name or 'the entry'} is {shown(entry)}. {fix}", meant)]
        self.findings += [problem.about(subject) for problem in problems]
        self.origins.append(origin.named(subject, Layout(FIELDS)))


def _outermost(root: Origin, headings: list[str]) -> list[str]:
    """A list that another one names, such as gpu_aggregates, is read there, and only once."""
    references = References(root)
    for heading in headings:
        references.entries(references.followed(root.below(heading)))
    return [heading for heading in headings if heading not in references.used] or headings


def _is_heading(word: str, content: Any) -> bool:
    """Also a variable, such as openstack_host_aggregates. A switch, or the UUIDs of a hold, is none."""
    name = squashed(word).removesuffix("list")
    is_body = isinstance(content, dict) and any(map(FIELDS.field, content))
    is_other = word.startswith(".") or name.endswith("holdaggregates") or as_boolean(content) is not None
    return name.endswith("aggregates") and not (is_body or is_other)


def _has_name(data: dict[str, Any]) -> bool:
    return any(FIELDS.field(word) == "name" and as_text(value) is not None for word, value in data.items())
