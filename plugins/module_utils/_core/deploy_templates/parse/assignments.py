"""Find the assignments of node traits in documents of any accepted shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import InputError
from ...fields import Fields, Vocabulary
from ...files.documents import Document
from ...findings import Finding
from ...headings import Listing
from ...locations import Layout, Origin, roots_of
from ...spelling import did_you_mean
from ..assignment import Assignment, Selection
from ..model import Node
from ..traits import is_trait, not_a_trait

STATES = ("present", "absent", "exact")
_FIELDS = Vocabulary({"nodes": ("node",), "resource_class": (), "conductor_group": (), "traits": (), "state": ()})
_LISTING = Listing("assignments", "node_traits", _FIELDS, "deploy_templates_node_traits")


class Assignments(NamedTuple):
    assignments: list[Assignment]
    findings: list[Finding]
    origins: list[Origin]


def parse_assignments(documents: Sequence[Document]) -> Assignments:
    """Entries are numbered through all documents of a file, so that a subject means one of them."""
    parsed, roots = Assignments([], [], []), list(roots_of(documents))
    parts = Counter(root.source for root in roots)
    numbers: Counter[str] = Counter()
    for root in roots:
        source, entries = root.source, _LISTING.entries(root, parsed.findings)
        for entry in entries:
            is_alone = parts[source] == len(entries) == 1 and (entry is root or isinstance(entry.path[-1], str))
            numbers[source] += 1
            subject = source if is_alone else f"{source}, entry {numbers[source]}"
            if not isinstance(entry.data, dict):
                raise InputError(f"{subject} is not a mapping. Give one with traits, and nodes or resource_class.")
            assignment, problems = _assignment(entry.data, subject)
            parsed.assignments.append(assignment)
            parsed.findings.extend(problem.about(subject) for problem in problems)
            parsed.origins.append(entry.named(subject, Layout(_FIELDS)))
    parsed.origins.extend(roots)
    return parsed


def trait_entries(nodes: Iterable[Node]) -> list[dict[str, Any]]:
    """The assignments that give these nodes just the traits that they have."""
    alike = defaultdict(list)
    for node in nodes:
        if node.traits:
            alike[node.traits].append(node.name)
    return [{"nodes": names, "traits": sorted(traits), "state": "exact"} for traits, names in alike.items()]


def _assignment(entry: Mapping[str, Any], subject: str) -> tuple[Assignment, list[Finding]]:
    fields = Fields(entry, _FIELDS)
    for word in fields.others:  # passing over a selector would widen the choice
        meant = _FIELDS.unknown(word).suggestion
        fields.refuse(word, f"{word} is not a field. {did_you_mean(meant, 'Remove it.')}", meant)
    for word in (word for word, value in entry.items() if value is None and word not in fields.others):
        fields.refuse(word, f"{word} is empty. Fill it, or leave it out.")
    selection = Selection(fields.names("nodes"), fields.text("resource_class"), fields.text("conductor_group"))
    traits = fields.names("traits")
    if not fields.findings and selection == Selection():
        fields.refuse("nodes", 'no node is chosen. Give nodes, resource_class or conductor_group; nodes: "*" is all.')
    if not fields.findings and traits is None:
        fields.refuse("traits", "traits is missing. Give a list of traits.")
    for name in selection.ranges():
        fields.refuse("nodes", f"{name} is a range, which nodes does not take. List them, or write as in node0[1-9].")
    fields.findings += [not_a_trait(trait, "traits") for trait in traits or () if not is_trait(trait)]
    state = fields.choice("state", STATES) or "present"
    return Assignment(subject, selection, frozenset(traits or ()), state), fields.findings
