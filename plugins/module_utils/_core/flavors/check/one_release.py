"""Check flavors for one release: each extra spec alone, then all of them together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from ...codes import Code
from ...expressions import SlowPatternError
from ...files.templating import is_templated
from ...findings import Finding, errors_in
from ...releases import Release
from ...spelling import did_you_mean
from ...values import as_boolean, shown
from ..model import Flavor
from ..registry import scs
from ..registry.definition import Definition
from ..registry.lookup import Lack, Registry
from ..registry.suggestions import Suggester
from .boot.guest import Guest
from .boot.image import Image
from .boot.rules import try_boot
from .scs_names import check_scs_names

_ALLOW_OPTION = "allow (in a site, flavors_allow in its settings.yml)"
_INCLUDE_SCS = "Add {include: scs} to definitions (in a site, flavors_definitions in its settings.yml)."


class ReleaseChecker:
    def __init__(
        self,
        release: Release,
        registry: Registry,
        validation: str,
        allow: Sequence[str],
        image_properties: Mapping[str, Any] | None,
    ) -> None:
        self.release = release
        self.image = None if image_properties is None else Image(image_properties, registry, release)
        self._registry = registry
        self._validation = validation
        self._allow = allow
        self._definitions: dict[str, Definition | None] = {}
        self._verdicts: dict[tuple[str, str], tuple[Finding, ...]] = {}
        self._suggestions: dict[tuple[str, bool], str | None] = {}

    def check(self, flavor: Flavor) -> list[Finding]:
        findings: list[Finding] = []
        for pair in (flavor.extra_specs or {}).items():
            verdict = self._verdicts.get(pair)
            if verdict is None:
                verdict = self._verdicts[pair] = tuple(self._check_spec(*pair))
            findings += verdict
        findings += self._check_together(self.as_obeyed(flavor) if findings else flavor, findings)
        findings += check_scs_names(flavor, follows_scs=self._registry.follows_scs)
        return [finding.about(flavor.name) for finding in findings]

    def lacked(self, flavor: Flavor) -> Iterator[Finding]:
        """All that is said with validation off, which refuses nothing that Nova can store."""
        for key, value in (flavor.extra_specs or {}).items():
            if lack := self._lack(key, value):
                found = self._lacking(key, value, lack).about(flavor.name)
                text = "Extra specs are not validated here, so it passes, and nothing else about them was checked."
                yield found._replace(text=f"{found.text} {text}", lenient=True)

    def as_obeyed(self, flavor: Flavor) -> Flavor:
        """Without the extra specs that the release lacks."""
        pairs = (flavor.extra_specs or {}).items()
        return replace(flavor, extra_specs={key: value for key, value in pairs if not self._lack(key, value)})

    def _lack(self, key: str, value: str) -> Lack | None:
        return self._registry.lack(key, value, self.release)

    def _find(self, key: str) -> Definition | None:
        if key not in self._definitions:
            self._definitions[key] = self._registry.find(key)
        return self._definitions[key]

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self._registry)

    def _check_spec(self, key: str, value: str) -> Iterator[Finding]:
        definition = self._find(key)
        if definition is None:
            if key in self._registry.undecided:  # not left to allow, which would pass over its value's rule
                text = f"{key[:255]} could not be held against a definition. {self._registry.undecided[key]}"
                yield Finding(Code.UNKNOWN_KEY, key, text, lenient=self._validation == "permissive")
            elif not is_allowed(key, self._allow):
                yield self._unknown(key, value)
            return
        lack = self._lack(key, value)
        if lack and (not lack.is_of_value or definition.rule.accepts(value)):
            yield self._lacking(key, value, lack)
            return
        yield from self._check_value(key, value, definition)
        if definition.status == "deprecated":
            fix = f"Use {definition.replacement}." if definition.replacement else "Plan to remove it."
            yield Finding(Code.DEPRECATED_KEY, key, f"{key} is deprecated. {fix}", definition.replacement)

    def _lacking(self, key: str, value: str, lack: Lack) -> Finding:
        if lack.is_of_value:
            thing, effect = f"{key}={value}", "Nova cannot give it"
        else:
            thing, effect = key, "Placement refuses the trait" if key.startswith("trait") else "Nova ignores it"
        text = f"{thing} {lack.span.lacked_by(self.release)}, and on {self.release.number} {effect}."
        return Finding(Code.NOT_IN_RELEASE, key, f"{text} Remove it until the cloud is upgraded.")

    def _check_value(self, key: str, value: str, definition: Definition) -> Iterator[Finding]:
        try:
            if not definition.rule.accepts(value):
                meant = definition.rule.intended(value)
                fix = did_you_mean(meant, "Files are not templated." if is_templated(value) else "")
                if meant and (lack := self._lack(key, meant)):
                    meant, fix = None, f"It is close to {meant}, which {lack.span.lacked_by(self.release)}."
                rule = definition.rule.narrowed(lambda choice: not self._lack(key, choice))
                yield Finding(
                    Code.INVALID_VALUE, key, f"{key} cannot be {shown(value)}. It takes {rule}. {fix}".strip(), meant
                )
        except SlowPatternError as error:
            yield Finding(Code.INVALID_VALUE, key, f"{key} probably cannot be {shown(value)}. {error}")

    def _unknown(self, key: str, value: str) -> Finding:
        question = key, value in ("required", "forbidden")  # all that a suggestion takes from the value
        if question not in self._suggestions:
            self._suggestions[question] = self._suggester.intended_key(key, value)
        meant = self._suggestions[question]
        namespace, colon, _ = key.partition(":")
        pattern = f"{namespace}:*" if colon and not self._suggester.knows_namespace(namespace) else key
        fix = did_you_mean(meant, f"Remove it, or if it is your own, add {shown(pattern)} to {_ALLOW_OPTION}.")
        if any(one.matches(key) for one in scs.DEFINITIONS):
            meant, fix = None, f"It is one of the SCS standard. {_INCLUDE_SCS}"
        elif meant and (lack := self._lack(meant, value)):
            thing = f"{meant}={value}" if lack.is_of_value else meant
            meant, fix = None, f"It is close to {thing}, which {lack.span.lacked_by(self.release)}. Remove it."
        text = f"{key[:255]} is not a known extra spec. {fix}"
        return Finding(Code.UNKNOWN_KEY, key, text, meant, lenient=self._validation == "permissive")

    def _check_together(self, flavor: Flavor, found: list[Finding]) -> list[Finding]:
        invalid = {finding.key: finding.suggestion for finding in found if finding.code is Code.INVALID_VALUE}
        if not invalid:
            guest, implied = try_boot(flavor, self.image, self.release)
            return [*guest.findings, *self._unmet_dependencies(guest, implied)]
        # Go on with the values that were probably meant, and report only what no guess can have caused.
        specs = {key: invalid.get(key, value) for key, value in (flavor.extra_specs or {}).items()}
        usable = {key: value for key, value in specs.items() if value is not None}
        findings = try_boot(replace(flavor, extra_specs=usable), self.image, self.release)[0].findings
        doubtful = {code for key in specs.keys() - usable.keys() for code in _codes_that_read(key)}
        return [
            finding for finding in errors_in(findings) if finding.code not in doubtful and finding.key not in invalid
        ]

    def _unmet_dependencies(self, guest: Guest, implied: Mapping[str, str]) -> Iterator[Finding]:
        for key, value in guest.specs.items():
            definition = self._definitions[key]
            if not definition or not definition.depends_on or any(one.key == key for one in guest.findings):
                continue
            if definition.rule.type == "boolean" and not as_boolean(value):
                continue
            for needed, choices in definition.dependencies_of(key):
                if not self._holds(needed, choices, guest.either(needed) or implied.get(needed)):
                    wanted = f"{needed}={' or '.join(choices)}" if choices else needed
                    text = f"{key} goes with {wanted}, and may do nothing without it. Set that, or remove {key}."
                    yield Finding(Code.MISSING_DEPENDENCY, key, text)

    def _holds(self, key: str, choices: Sequence[str], value: str | None) -> bool:
        definition = self._find(key)
        if definition and definition.rule.type == "boolean":
            return as_boolean(value or "false") in [as_boolean(choice) for choice in choices or ("true",)]
        return value in choices if choices else value is not None


def is_allowed(key: str, patterns: Iterable[str]) -> bool:
    """Nova takes a key with a space at its end, and a list of names has none there."""
    return any(fnmatchcase(key.strip(), pattern) for pattern in patterns)


def _codes_that_read(key: str) -> tuple[Code, ...]:
    """The boot errors that leaving this key out could cause."""
    if key.startswith(("hw:cpu_", "hw:emulator", "resources")):
        return Code.CPU_POLICY, Code.CPU_MASK, Code.CPU_RESOURCES, Code.REQUEST_GROUP
    if key.startswith(("hw:numa_", "hw:mem_page_size")):
        return Code.NUMA_SPLIT, Code.PAGE_FIT, Code.LOCKED_MEMORY, Code.IMAGE_CONFLICT
    return (Code.REQUEST_GROUP,) if key == "group_policy" else ()
