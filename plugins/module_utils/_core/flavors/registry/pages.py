"""The registry as a page of Markdown or reStructuredText."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...errors import InputError
from ...releases import ALWAYS, OLDEST, Release
from ...values import shown
from .definition import Definition, by_namespace


class _Markup(NamedTuple):
    heading: Callable[[int, str], str]
    text: Callable[[str], str]
    code: Callable[[str], str]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _escaped(special: str) -> Callable[[str], str]:
    """Also escapes a first character that could open a list, a directive or a rule."""

    def escape(text: str) -> str:
        text = re.sub(f"[{re.escape(special)}]", r"\\\g<0>", _one_line(text))
        return re.sub(r"^(\w+)([.)])(?= |$)", r"\1\\\2", re.sub(r"^[!-/:-@\[\]^{-~]", r"\\\g<0>", text))

    return escape


def _markdown_code(text: str) -> str:
    text = _one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _rst_code(text: str) -> str:
    text = _one_line(text)
    return _RST_TEXT(text) if "`" in text or not text else f"``{text}``"


_RST_TEXT = _escaped("\\`*_|:@")
_MARKDOWN = _Markup(lambda level, title: f"{'#' * level} {title}", _escaped("\\`*_[]<>&~|"), _markdown_code)
# Twice the length, because docutils counts a wide character as two columns.
_RST = _Markup(
    lambda level, title: f"{title}\n{'=-~'[level - 1] * max(4, len(title) * (1 if title.isascii() else 2))}",
    _RST_TEXT,
    _rst_code,
)
_FORMATS = {"rst": _RST, "restructuredtext": _RST, "markdown": _MARKDOWN, "md": _MARKDOWN}


def render_page(definitions: Iterable[Definition], page_format: str, release: Release) -> str:
    markup = _FORMATS.get(page_format.lower())
    if markup is None:
        raise InputError(f"format is {shown(page_format)}. Give rst or markdown.")
    blocks = [markup.heading(1, "Flavor extra specs")]
    blocks.append(f"For OpenStack {release.number}. Since names the first release of what came after {OLDEST.number}.")
    for namespace, members in by_namespace(definitions).items():
        blocks.append(markup.heading(2, markup.code(namespace) if namespace else "Without a namespace"))
        for definition in members:
            blocks += [markup.heading(3, markup.code(definition.name)), markup.text(definition.description)]
            blocks.append("\n".join(f"- {fact}" for fact in _facts(definition, markup)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(definition: Definition, markup: _Markup) -> Iterator[str]:
    yield f"Value: {markup.text(str(definition.rule))}"
    for parameter in definition.parameters:
        placeholder = markup.code(f"{{{parameter.name}}}")
        yield f"{placeholder}: {markup.text(parameter.description) or markup.code(parameter.pattern)}"
    yield from _arrivals(definition, markup)
    successor = f"; use {markup.code(definition.replacement)}" if definition.replacement else ""
    yield f"Status: {definition.status}{successor}"
    yield f"Virt drivers: {markup.text(', '.join(definition.drivers) or 'any')}"
    if definition.depends_on:
        yield f"Depends on: {', '.join(map(markup.code, definition.depends_on))}"
    if definition.image_property:
        yield f"Image property: {markup.code(definition.image_property)}"
    if not definition.nova_validates:
        yield "Written without Nova's own validation, which may refuse the key"
    elif definition.validated_since > OLDEST:
        yield f"Before {definition.validated_since.number}, written without Nova's validation, which may refuse the key"


def _arrivals(definition: Definition, markup: _Markup) -> Iterator[str]:
    if definition.span != ALWAYS:
        yield f"Since: {definition.span.since.number}"
    spans = {choice: definition.rule.span_of(choice) for choice in definition.rule.choices}
    for parameter in definition.parameters:
        if parameter.values and parameter.span_of:
            spans.update({value: parameter.span_of(value) for value in parameter.values()})
    for release in sorted({span.since for span in spans.values()} - {OLDEST}):
        names = (markup.code(name) for name, span in spans.items() if span.since == release)
        yield f"Since {release.number}: {', '.join(names)}"
