"""What is known about one extra spec."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ...expressions import SlowPatternError, whole_match
from ...releases import ALWAYS, OLDEST, Release, Span
from ...spelling import closest
from ...values import as_boolean, as_integer

STATUSES = ("supported", "experimental", "deprecated")


def _groups(pattern: str, text: str, *, is_custom: bool) -> dict[str, str] | None:
    """A site's own pattern may raise SlowPatternError. The built-in ones are known to be quick."""
    if is_custom:
        return whole_match(pattern, text)
    match = re.fullmatch(pattern, text)
    return match.groupdict("") if match else None


@dataclass(frozen=True)
class Rule:
    """The values that an extra spec takes. As in Nova, a pattern wins over choices."""

    type: str = "string"
    choices: tuple[str, ...] = ()
    pattern: str | None = None
    wording: str | None = None  # the pattern, for people
    minimum: int | None = None
    maximum: int | None = None
    is_custom: bool = False
    choice_spans: tuple[tuple[str, Span], ...] = ()  # of the choices that came later than the key

    def span_of(self, value: str) -> Span:
        return next((span for choice, span in self.choice_spans if choice == value), ALWAYS)

    def narrowed(self, offers: Callable[[str], bool]) -> Rule:
        return replace(self, choices=tuple(filter(offers, self.choices)) or self.choices)

    def accepts(self, value: str) -> bool:
        if self.type == "boolean":
            return as_boolean(value) is not None
        if self.type == "integer":
            try:
                number = int(value)
            except ValueError:
                return False
            return (self.minimum is None or number >= self.minimum) and (self.maximum is None or number <= self.maximum)
        if self.pattern is not None:
            return _groups(self.pattern, value, is_custom=self.is_custom) is not None
        return not self.choices or value in self.choices

    def intended(self, value: str) -> str | None:
        """An accepted value that `value` is close to."""
        if self.type == "boolean":
            guesses = [closest(value, ("true", "false"))]
        elif self.type == "integer":
            guesses = [str(as_integer(value))]
        else:
            compact = "".join(value.split())
            part = compact.lower()
            wholes = [one for one in self.choices if part and (one.startswith(part) or one.endswith(f"-{part}"))]
            guesses = [closest(value, self.choices), wholes[0] if len(wholes) == 1 else None]
            guesses += [compact, compact.upper(), part, closest(value, re.findall(r"[a-z]{3,}", self.pattern or ""))]
        for guess in filter(None, guesses):
            with suppress(SlowPatternError):
                if self.accepts(guess):
                    return guess
        return None

    def __str__(self) -> str:
        if self.type == "boolean":
            return "true or false"
        if self.type == "integer":
            if self.minimum is None:
                return "a whole number" + ("" if self.maximum is None else f" up to {self.maximum}")
            return f"a whole number from {self.minimum}" + (" up" if self.maximum is None else f" to {self.maximum}")
        if self.pattern is not None:
            return self.wording or f"text that matches {self.pattern}"
        return "one of " + ", ".join(self.choices) if self.choices else "any text"


TEXT = Rule()
BOOLEAN = Rule("boolean")


def integer(minimum: int | None = None, maximum: int | None = None) -> Rule:
    return Rule("integer", minimum=minimum, maximum=maximum)


def one_of(*choices: str | tuple[str, Span]) -> Rule:
    names = tuple(one if isinstance(one, str) else one[0] for one in choices)
    return Rule(choices=names, choice_spans=tuple(one for one in choices if not isinstance(one, str)))


@dataclass(frozen=True)
class Parameter:
    name: str
    pattern: str
    description: str = ""
    values: Callable[[], tuple[str, ...]] | None = None  # the only values, where a library lists them
    is_custom: bool = False
    span_of: Callable[[str], Span] | None = None  # where the releases differ in those values

    def accepts(self, text: str) -> bool:
        return _groups(self.pattern, text, is_custom=self.is_custom) is not None


@dataclass(frozen=True)
class Definition:
    name: str  # with a {placeholder} for each parameter
    description: str
    rule: Rule = TEXT
    parameters: tuple[Parameter, ...] = ()
    status: str = "supported"
    replacement: str | None = None
    drivers: tuple[str, ...] = ()  # none: any virt driver
    depends_on: tuple[str, ...] = ()  # each KEY, or KEY=VALUE|VALUE
    image_property: str | None = None
    nova_validates: bool = True  # False: Nova's API does not know the key, and may refuse it from 2.86 on
    validated_since: Release = OLDEST  # some earlier point release obeys the key, and yet its API refuses it
    span: Span = ALWAYS  # the releases that obey it

    @property
    def namespace(self) -> str:
        head, colon, _ = self.name.partition(":")
        return re.sub(r"\{\w+\}", "", head) if colon else ""

    @cached_property
    def name_pattern(self) -> re.Pattern[str]:
        pattern = re.escape(self.name)
        for parameter in self.parameters:
            pattern = pattern.replace(re.escape(f"{{{parameter.name}}}"), f"(?P<{parameter.name}>{parameter.pattern})")
        return re.compile(pattern)

    def dependencies_of(self, key: str) -> Iterator[tuple[str, list[str]]]:
        """Each key that this one needs, with its parameters filled in, and the values that will do."""
        stated = self._parameters_in(key) or {}
        for dependency in self.depends_on:
            for name, value in stated.items():
                dependency = dependency.replace(f"{{{name}}}", value)
            needed, _, choices = dependency.partition("=")
            yield needed, choices.split("|") if choices else []

    def span_of(self, key: str) -> Span:
        for parameter in self.parameters:
            if parameter.span_of:
                return parameter.span_of((self._parameters_in(key) or {})[parameter.name])
        return self.span

    def narrowed(self, offers: Callable[[str, str], bool]) -> Definition:
        """With only the choices and listed parameter values for which `offers(key, value)` holds."""
        rule = self.rule.narrowed(lambda choice: offers(self.name, choice))
        return replace(self, rule=rule, parameters=tuple(self._narrowed(one, offers) for one in self.parameters))

    def _narrowed(self, parameter: Parameter, offers: Callable[[str, str], bool]) -> Parameter:
        if not (parameter.span_of and parameter.values):
            return parameter
        key = re.sub(r"\{\w+\}", lambda match: "{}" * (match[0][1:-1] == parameter.name), self.name)
        values = tuple(one for one in parameter.values() if offers(key.format(one), self.rule.choices[0]))
        return replace(parameter, values=lambda: values)

    def matches(self, key: str) -> bool:
        stated = self._parameters_in(key)
        return stated is not None and all(stated[one.name] in one.values() for one in self.parameters if one.values)

    def _parameters_in(self, key: str) -> dict[str, str] | None:
        if not key.startswith(self.name.partition("{")[0]):
            return None
        return _groups(self.name_pattern.pattern, key, is_custom=any(one.is_custom for one in self.parameters))


def by_namespace(definitions: Iterable[Definition]) -> dict[str, list[Definition]]:
    grouped: dict[str, list[Definition]] = {}
    for definition in sorted(definitions, key=lambda one: (not one.namespace, one.namespace, one.name)):
        grouped.setdefault(definition.namespace, []).append(definition)
    return grouped
