"""An override in the form of nova.conf. Kolla-Ansible takes it as a Jinja template, and EDPM as it is."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence

from ....errors import FileError
from ....files.ini import Ini
from ...pci_config.parse.entry import Entry
from ...pci_config.parse.settings import REPORT, SECTION, SPEC
from ...pci_config.plan.edit import excerpt, with_empty_list, with_entries, with_reporting
from .edit import Edit

_JINJA = re.compile(r"\{%.*?%\}|\{#.*?#\}|\{\{.*?\}\}", re.DOTALL)
_OPENS = re.compile(r"\{%[-+]?\s*((if|for|block|macro|call|filter|with|raw)\b|set\b[^=]*$)")
_CLOSES = re.compile(r"\{%[-+]?\s*end")
_INCLUDES = re.compile(r"\{%[-+]?\s*(include|extends)\b")
_OURS = re.compile(rf"(?!\s*[#;]).*\b({SPEC}|{REPORT})\s*[=:]")
# At the end of a line that gives text, this takes the line break away.
_JOINS = re.compile(r"(?!\{[%#][^-][^{]*$).*-[%#}]\}$")
_MASK = re.compile(r"[\[#]\0(\d+)\]?")


def edited(path: str, text: str, wanted: Sequence[Entry], *, reporting: bool, is_template: bool) -> Edit:
    lines = io.StringIO(text, newline="").readlines()
    old = _masked(path, lines) if is_template else Ini(path, text)
    new = with_entries(old, wanted, keep_old_names=True)
    if is_template and not wanted:
        new = with_empty_list(new)
    if reporting:
        new = with_reporting(new)
    if is_template and SECTION in new.headers.keys() - old.headers.keys():
        *above, last = text.rstrip().split("\n")
        if _JOINS.match(last):
            raise FileError(path, f"The minus sign would join [{SECTION}] to this line. Remove it.", len(above) + 1)
    restored = _MASK.sub(lambda mask: lines[int(mask[1])].rstrip("\r\n"), new.text) if is_template else new.text
    return Edit(restored, excerpt(old), excerpt(new))


def _masked(path: str, lines: Sequence[str]) -> Ini:
    """Each line that only Jinja can tell becomes a comment, or a foreign section if it may start one."""
    hidden, masked = _left_to_jinja(path, lines), list(lines)
    for index in hidden:
        line = lines[index]
        may_be_header = re.match(r"(\{%.*?%\})*(\[|\{\{)", line)
        masked[index] = (f"[\0{index}]" if may_be_header else f"#\0{index}") + line[len(line.rstrip("\r\n")) :]
    ini = Ini(path, "".join(masked))
    unsure = [one for one in ini.assignments if "\0" in one.section or _JINJA.search(one.value)]
    for index in sorted([*hidden, *(one.start for one in unsure)]):
        if _OURS.match(_without_comments(lines[index])):
            text = f"Jinja decides on this line, so it cannot be replaced. Remove it: {SPEC} has to hold all entries."
            raise FileError(path, text, index + 1)
    for index, line in enumerate(masked):
        if line.rstrip().lower() == f"[{SECTION}]" != line.rstrip():
            raise FileError(
                path, f"Kolla-Ansible would not merge this section with [{SECTION}]. Write it so.", index + 1
            )
    return ini


def _left_to_jinja(path: str, lines: Sequence[str]) -> set[int]:
    """All of a block, a statement or a comment. An expression within an option's value leaves its line readable."""
    text, hidden, opened = "".join(lines), set[int](), []
    for token in _JINJA.finditer(text):
        first, last = (len(re.findall("\r\n|\r|\n", text[:place])) for place in token.span())
        if _INCLUDES.match(token[0]):
            fix = "Move this part into the nova.conf of the same folder."
            raise FileError(path, f"Another template may bring a {SPEC} of its own. {fix}", first + 1)
        if _OPENS.match(token[0]):
            opened.append(first)
        elif _CLOSES.match(token[0]) and opened:
            first = opened.pop()
        if not (token[0].startswith("{{") and first == last and re.match(r"[\w.-]+\s*[=:]|[ \t#;]", lines[first])):
            hidden.update(range(first, last + 1))
    if opened:
        raise FileError(
            path, "This Jinja block has no end, so Kolla-Ansible cannot read the file. End it.", opened[0] + 1
        )
    for index, line in enumerate(lines):
        if index - 1 in hidden and line[0] in " \t":  # it continues a value
            hidden.add(index)
    return hidden


def _without_comments(line: str) -> str:
    return re.sub(r"\{#.*?(#\}|$)", "", line)
