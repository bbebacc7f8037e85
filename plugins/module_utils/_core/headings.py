"""A list that stands alone in its file, or under a heading among the other variables of a role."""

from __future__ import annotations

from typing import Any, NamedTuple

from .codes import Code
from .errors import InputError
from .fields import Vocabulary, duplicates_in
from .files.templating import is_templated, not_templated
from .findings import Finding
from .locations import Origin
from .spelling import squashed
from .values import as_boolean, shown


class Listing(NamedTuple):
    """One kind of list."""

    option: str  # of its module; also a heading
    ending: str  # of any other heading, such as a role's variable
    fields: Vocabulary
    role_variable: str | None = None

    def entries(self, root: Origin, findings: list[Finding]) -> list[Origin]:
        data = root.data if isinstance(root.data, dict) else {}
        # Beside a field, which is meant for the entries, the heading is refused as a part of that one entry.
        is_entry = any(map(self.fields.field, data))
        headings = [word for word in data if not is_entry and self._is_heading(word, data[word])]
        if headings:
            others = (self._other(word, data[word]) for word in data if not (word in headings or word.startswith(".")))
            findings += [finding.about(root.source) for finding in (*duplicates_in(data), *others)]
        entries = [entry for section in list(map(root.below, headings)) or [root] for entry in section.entries()]
        for entry in (entry for entry in entries if is_templated(entry.data)):
            fault = not_templated(entry.data, self.option, self.role_variable, *entry.path[1:2])
            raise InputError(f"{root.source}: {fault.text}")
        return entries

    def _is_heading(self, word: str, content: Any) -> bool:
        if word.startswith(".") or as_boolean(content) is not None:  # such as manage_node_traits: true
            return False
        is_telling = self.ending != self.option or self._holds_entries(content)  # ntp_servers is no heading
        return squashed(word) == self.option or (squashed(word).endswith(squashed(self.ending)) and is_telling)

    def _other(self, word: str, content: Any) -> Finding:
        """If entries were passed over in silence, what they state would be pruned."""
        if self._holds_entries(content):
            text = f"{shown(word)} holds entries, and is not read. Move them under the key that ends in {self.ending}."
            return Finding(Code.INVALID_FIELD, word, text)
        return Finding(Code.UNKNOWN_FIELD, word, f"{shown(word)} is not a list of {self.option}, and is not used.")

    def _holds_entries(self, data: Any) -> bool:
        if not isinstance(data, dict):
            return isinstance(data, list) and any(map(self._holds_entries, data))
        stated = set(map(self.fields.field, data)) - {None, "state"}
        return len(stated) > 1 or any(map(self._holds_entries, data.values()))
