"""`{address}` in a command's words, and what was meant to be filled in and would not be.

A command and its check that share such a slip both act on a path that is no device, and both succeed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ....spelling import closest, squashed

ADDRESS = "{address}"
_PREFIX = "RACKWRIGHT_"
_VARIABLES = tuple(_PREFIX + name for name in ("ADDRESS", "PCI_ID", "SYSFS", "DRIVER", "CONTROLLER", "PROFILE"))
_OTHER_NAMES = {
    **dict.fromkeys(("addr", "adr", "pciaddr", "pci", "bdf", "pcislot", "dev", "device"), "ADDRESS"),
    **dict.fromkeys(("ctrl", "nvme", "disk"), "CONTROLLER"),
    "sysfspath": "SYSFS",
}
# After a dollar sign it is a shell's variable.
_PLACEHOLDER = re.compile(r"(?<!\$)\{address\}")
# Go's {{.Field}}, which docker takes, is not Jinja.
_TEMPLATE = re.compile(r"\{\{(?!\s*\.[A-Z])[-+\s{]*(?P<name>[\w.]*)|\{%.*?%\}", re.DOTALL)
_NAME = r"(?P<name>[A-Za-z_][\w.-]{0,40})"
_BRACED = re.compile(
    r"(?<!\$)[%#]?[{\uff5b]\s*(?P<name>\.?[A-Za-z_][\w. -]{0,40}?)"
    r"\s*(?:\|[\w |]{1,40}|[!:]\w{1,3}|\.\w+\(\))?\\?[}\uff5d]"
)
_FOREIGN = tuple(
    re.compile(pattern.replace("NAME", _NAME))
    for pattern in (
        r"%\(NAME\)[sr]?",
        r"\$\(NAME\)",
        r"<( ?)NAME\1>",
        r"%NAME%",
        r"@NAME@",
        r"\b__NAME__\b",
        r"(?<![^\s/=])\[\[?NAME\]\]?(?![^\s/.])",
        r"(?<![^/=])\(NAME\)(?![^/.])",
        r"\{\s+\{NAME\}\s+\}",
    )
)
_VARIABLE = re.compile(r"\$(?P<brace>\{\s*)?(?P<name>[A-Za-z_]\w*)(?(brace)\s*\}?)")
_SHELL = re.compile(r"(?:a|ba|da|k|z|fi)?sh|su|runuser|flock|script")
_INTERPRETER = re.compile(r"[gmn]?awk|[jy]q|perl|ruby|php|python[\d.]*|ssh|parallel")
_QUOTING = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'[^']*'""")
_JQ_FILTER = re.compile(r"\b[jy]q\b[^'|;]*'[^']*'")


class Slip(NamedTuple):
    """`text` repeats only the mistaken name, because the rest of the word may be a secret."""

    text: str
    suggestion: str | None


def filled(argv: Sequence[str], address: str) -> list[str]:
    return [_PLACEHOLDER.sub(address, word) for word in argv]


def is_template(text: str) -> bool:
    return bool(_TEMPLATE.search(text))


def slips_in(argv: Sequence[str]) -> Iterator[Slip]:
    """At most one a word."""
    for index, word in enumerate(argv):
        slip = next(_Word(word, argv[:index]).slips(), None)
        if slip:
            yield slip._replace(text=f"word {index + 1} of argv {slip.text}")


def relies_on(argv: Sequence[str], variable: str) -> bool:
    """Whether a word uses the variable, with no thought of its being empty."""
    text = "\n".join(argv)
    is_tested = re.search(rf"-[nz] +\"?\$\{{?{variable}\b|\$\{{{variable}:?[-+=?]", text)
    return bool(re.search(rf"\$\{{?{variable}\b", text)) and not is_tested


class _Word:
    def __init__(self, text: str, before: Sequence[str]) -> None:
        self.text = text
        self._programs = [PurePosixPath(word).name for word in before]
        self._is_script = _is_shell_script(before) or any(map(_INTERPRETER.fullmatch, self._programs))
        # env and awk's -v set a variable in a word of its own, and jq's --arg in two.
        self._context = "\n".join([*before, text])

    def slips(self) -> Iterator[Slip]:
        for match in _TEMPLATE.finditer(self.text):
            meant = _meant(match["name"] or "")
            fix = _advice(meant) if meant else "Give the value itself, or move the command into a script."
            yield Slip(f"holds {{{{ }}}} or {{% %}}, and a profile is no template. {fix}", meant and _spelling(meant))
        for written, name in (*self._wrapped(), *self._halves()):
            meant = _meant(name)
            if meant:
                yield Slip(f"holds {written}, which nothing fills in. {_advice(meant)}", _spelling(meant))
        yield from self._variables()

    def _wrapped(self) -> Iterator[tuple[str, str]]:
        for match in _BRACED.finditer(self.text):
            name = match["name"]
            # Python formats a variable with {driver}, and jq builds an object with it.
            is_code = self._is_set(name) or (self._is_jq(match.start()) and not closest(name, ["address"], 2))
            if match[0] != ADDRESS and (not is_code or name.lower() == "address"):
                yield match[0], name
        for pattern in _FOREIGN:
            for match in pattern.finditer(self.text):
                name = match["name"]
                is_command = self._is_script and match[0].startswith("$(") and _meant(name) != _VARIABLES[0]
                if not (self._is_set(name) or is_command or f"</{name}>" in self.text):
                    yield match[0], name

    def _halves(self) -> Iterator[tuple[str, str]]:
        for place in _lone_braces(self.text):
            if self.text[place] == "{":
                match = re.match(r"\{\s*(\w+)", self.text[place:])
            else:
                match = re.search(r"\{?(\w+)\}?\s*\}$", self.text[max(0, place - 50) : place + 1])
            if match:
                yield match[0], match[1]

    def _variables(self) -> Iterator[Slip]:
        for match in _VARIABLE.finditer(self.text):
            name, meant = match["name"], _meant(match["name"], loosely=False)
            if name in _VARIABLES and self._is_quoted(match.start()):
                yield Slip(f"holds {match[0]} in single quotes, which keep it as it is. Use double quotes.", None)
            if self._is_script and (name in _VARIABLES or self._is_set(name)):
                continue
            if meant:
                why = "nothing sets" if self._is_script else "no shell reads"
                right = f"${meant}" if self._is_script and name.upper().startswith("RACK") else _spelling(meant)
                fix = f"Write {right}." if self._is_script else _advice(meant)
                yield Slip(f"holds {match[0]}, which {why}. {fix}", right)
            elif name.startswith(_PREFIX):
                yield Slip(f"holds {match[0]}, which nothing sets. Use one of {', '.join(_VARIABLES)}.", None)
        # As in os.environ or awk's ENVIRON.
        for name in re.findall(r"\b[A-Z_]{14,}\b", self.text):
            meant = closest(name, _VARIABLES)
            if meant and meant != name and not self._is_set(name):
                yield Slip(f"holds {name}, which nothing sets. Write {meant}.", meant)

    def _is_quoted(self, place: int) -> bool:
        """Quotes around several words may hold a script for another shell."""
        pieces = (piece for piece in _QUOTING.finditer(self.text) if piece.start() < place < piece.end())
        return self._is_script and any(re.fullmatch(r"'\S*'", piece[0]) for piece in pieces)

    def _is_jq(self, place: int) -> bool:
        in_filter = any(match.start() < place < match.end() for match in _JQ_FILTER.finditer(self.text))
        return in_filter or bool({"jq", "yq"} & set(self._programs))

    def _is_set(self, name: str) -> bool:
        if not self._is_script:
            return False
        word = rf"\$?{re.escape(name)}\b"
        start = r"(?:^|[;&|(){\"']|(?<!\S)(?:export|local|readonly|declare|typeset|my|do|then|else|if|env|-\w+)\s)"
        ways = [
            rf"{start}\s*(?:\w+=\S*[ \t]+){{0,9}}{word}[ \t]*=(?![=~]|\"?\$\{{?{word})",
            rf"\b(?:for|foreach|read|getline|mapfile|as)\s+(?:[-\w]+,?[ \t]+){{0,9}}{word}",
            rf"(?:--arg|--argjson|\bprintf -v)\s+{word}",
            rf"\$\{{{word}:?=",
        ]
        if not closest(name, ["address", *_VARIABLES]):
            ways.append(r"(?:^|[;&|(])\s*(?:\.|source|eval)[ \t]")  # what that sets cannot be seen from here
        return any(re.search(way, self._context, re.MULTILINE) for way in ways)


def _is_shell_script(before: Sequence[str]) -> bool:
    """A shell expands only the word that its -c names, and none of that script's arguments."""
    for index in reversed(range(len(before))):
        if re.fullmatch(r"-[a-z]*c[a-z]*|--command", before[index]):
            return any(_SHELL.fullmatch(PurePosixPath(word).name) for word in before[:index])
        if not before[index].startswith("-") and before[index] != "pipefail":
            break
    return False


def _lone_braces(text: str) -> list[int]:
    opened: list[int] = []
    lone = []
    for match in re.finditer(r"[{}]", text):
        if match[0] == "{":
            opened.append(match.start())
        elif opened:
            opened.pop()
        else:
            lone.append(match.start())
    return sorted(lone + opened)


def _meant(name: str, *, loosely: bool = True) -> str | None:
    """The variable that a name stands for. A shell's $IP_ADDRESS may come from its environment, but no {ip_address}."""
    word = squashed(name)
    names = {squashed(variable): variable for variable in _VARIABLES}
    names |= {short.removeprefix("rackwright"): variable for short, variable in names.items()}
    names |= dict.fromkeys(("pciaddress", "deviceaddress"), _VARIABLES[0])
    # Short names are taken only as they are: "drive" and "profiler" are words of their own.
    long_names = [one for one in names if len(one) > 7 or one == "address"]
    near = word if word in names else closest(word, long_names, 2 if len(word) > 12 else 1)
    if near:
        return names[near]
    if word in _OTHER_NAMES:
        return _PREFIX + _OTHER_NAMES[word]
    if loosely and " " not in name.strip() and ("address" in word or closest(word, ["address"], 2)):
        return _VARIABLES[0]
    return None


def _spelling(variable: str) -> str:
    return ADDRESS if variable == _VARIABLES[0] else f"${variable}"


def _advice(variable: str) -> str:
    if variable == _VARIABLES[0]:
        return f"Write {ADDRESS} for the PCI address."
    return f"Write ${variable} in the script of an sh -c; the only placeholder is {ADDRESS}."
