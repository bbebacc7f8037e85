"""The options of Nova's scheduler that change a verdict. Nothing else of a nova.conf gets past `from_file`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..codes import Code
from ..errors import FileError, InputError
from ..files.ini import Assignment, Ini, boolean, literal
from ..findings import Finding
from ..spelling import closest
from ..values import as_integer, as_text, shown

DEFAULT_FILTERS = (
    "ComputeFilter",
    "ComputeCapabilitiesFilter",
    "ImagePropertiesFilter",
    "ServerGroupAntiAffinityFilter",
    "ServerGroupAffinityFilter",
)
# Two keys beside the options, which name options and hold no value.
UNRESOLVED, IGNORED = "unresolved", "ignored"

_JINJA_BLOCK = re.compile(
    r"\{#.*?#\}|\{%[-+]?\s*(\w+).*?%\}|^[ \t]*\{\{[^\r\n]*\}\}[ \t\r]*$", re.DOTALL | re.MULTILINE
)
_ASSIGNMENT = re.compile(r"\s*[\w.-]+\s*[=:]")
_NOT_JSON = "-"


@dataclass(frozen=True)
class Settings:
    enabled_filters: tuple[str, ...] = DEFAULT_FILTERS
    pci_in_placement: bool = False
    image_properties_default_architecture: str = ""
    aggregate_image_properties_isolation_namespace: str = ""
    aggregate_image_properties_isolation_separator: str = "."
    isolated_hosts: tuple[str, ...] = ()
    isolated_images: tuple[str, ...] = ()
    restrict_isolated_hosts_to_isolated_images: bool = True
    max_instances_per_host: int = 50
    max_io_ops_per_host: int = 8
    max_placement_results: int = 1000
    limit_tenants_to_placement_aggregate: bool = False
    placement_aggregate_required_for_tenants: bool = False
    enable_isolated_aggregate_filtering: bool = False
    query_placement_for_image_type_support: bool = False
    query_placement_for_routed_network_aggregates: bool = False
    image_metadata_prefilter: bool = False
    default_availability_zone: str = "nova"
    default_schedule_zone: str = ""
    disable_fallback_pcpu_query: bool = False
    weight_setting: tuple[str, ...] = ()
    alias: tuple[Any, ...] = ()
    unresolved: tuple[str, ...] = ()  # set by a template or by another option, so that they keep their defaults here
    ignored: tuple[str, ...] = ()
    is_stated: bool = False

    def knows(self, option: str) -> bool:
        return self.is_stated and option not in self.unresolved

    def runs(self, name: str) -> bool:
        return name in self.enabled_filters

    @property
    def findings(self) -> Iterator[Finding]:
        for place in self.ignored:
            name = place.rpartition(" ")[2]
            meant = closest(name, _OPTIONS)
            if meant:
                text = f"Nova does not read {place}. Write {meant}, under [{_OPTIONS[meant][0]}]."
            else:
                text = f"{name} is no option that decides which hosts fit, and is not used. Remove it."
            yield Finding(Code.UNKNOWN_FIELD, name, text, meant, "scheduler")


def _words(pattern: str) -> Callable[[Any], list[str] | None]:
    def parse(value: Any) -> list[str] | None:
        items = [as_text(one) for one in (value if isinstance(value, (list, tuple)) else [value])]
        words = [word.strip() for item in items for word in (item or "").split(",") if word.strip()]
        return words if None not in items and all(re.fullmatch(pattern, word) for word in words) else None

    return parse


def _line(value: Any) -> str | None:
    text = as_text(value)
    return None if text is None or "\n" in text else text


def _count(value: Any) -> int | None:
    number = as_integer(value)
    return None if number is None or number < 0 else number


def _aliases(value: Any) -> list[Any]:
    """Text that is no JSON may have swallowed the next line of the file, so only its place is kept."""

    def screened(one: Any) -> Any:
        try:
            return one if isinstance(json.loads(one) if isinstance(one, str) else one, dict) else _NOT_JSON
        except (ValueError, RecursionError):
            return _NOT_JSON

    return [screened(one) for one in (value if isinstance(value, (list, tuple)) else [value])]


_SWITCH = (lambda value: boolean(as_text(value) or ""), "true or false")
_TEXT = (_line, "one line of text")
_COUNT = (_count, "a whole number from 0 up")
_NAMES = (_words(r"[\w.:-]+"), "names with commas between them")
_FILTER, _SCHEDULER = "filter_scheduler", "scheduler"
_OPTIONS: dict[str, tuple[str, tuple[Callable[[Any], Any], str]]] = {
    "enabled_filters": (_FILTER, _NAMES),
    "pci_in_placement": (_FILTER, _SWITCH),
    "image_properties_default_architecture": (_FILTER, _TEXT),
    "aggregate_image_properties_isolation_namespace": (_FILTER, _TEXT),
    "aggregate_image_properties_isolation_separator": (_FILTER, _TEXT),
    "isolated_hosts": (_FILTER, _NAMES),
    "isolated_images": (_FILTER, _NAMES),
    "restrict_isolated_hosts_to_isolated_images": (_FILTER, _SWITCH),
    "max_instances_per_host": (_FILTER, _COUNT),
    "max_io_ops_per_host": (_FILTER, _COUNT),
    "max_placement_results": (_SCHEDULER, _COUNT),
    "limit_tenants_to_placement_aggregate": (_SCHEDULER, _SWITCH),
    "placement_aggregate_required_for_tenants": (_SCHEDULER, _SWITCH),
    "enable_isolated_aggregate_filtering": (_SCHEDULER, _SWITCH),
    "query_placement_for_image_type_support": (_SCHEDULER, _SWITCH),
    "query_placement_for_routed_network_aggregates": (_SCHEDULER, _SWITCH),
    "image_metadata_prefilter": (_SCHEDULER, _SWITCH),
    "default_availability_zone": ("DEFAULT", _TEXT),
    "default_schedule_zone": ("DEFAULT", _TEXT),
    "disable_fallback_pcpu_query": ("workarounds", _SWITCH),
    "weight_setting": ("metrics", (_words(r"[\w.]+ *= *[-+.\d]+"), "NAME=RATIO pairs with commas between them")),
    "alias": ("pci", (_aliases, "")),
}
_OLD_ALIAS = ("DEFAULT", "pci_alias")
_SECTIONS = {section for section, _ in _OPTIONS.values()}


def settings_from(given: Any) -> Settings:
    if given is None or given == "":
        return Settings()
    stated = from_mapping(given).items()
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in stated}
    return Settings(**values, is_stated=True)


def from_mapping(given: Any) -> dict[str, Any]:
    """The options that matter under their plain names. They may come so, or by section."""
    if not isinstance(given, Mapping):
        kind = "a list" if isinstance(given, (list, tuple)) else "no mapping"
        raise InputError(f"scheduler is {kind}. Give a mapping of Nova's options, or its nova.conf.", key="scheduler")
    found: dict[str, Any] = {}
    for section, name, value in _entries(given):
        if section is None and name in (UNRESOLVED, IGNORED):
            found.setdefault(name, []).extend(_words(r"[][\w .-]+")(value) or ())
        elif name in _OPTIONS and section in (None, _OPTIONS[name][0]):
            parsed = _parsed(name, value, "scheduler")
            found[name] = [*found.get(name, ()), *parsed] if name == "alias" else parsed
        elif section is None and (meant := closest(name, _OPTIONS)):
            raise InputError(f"scheduler: {shown(name)} is not an option. Did you mean {meant}?", key="scheduler")
        elif section is None or _is_astray(section, name):
            found.setdefault(IGNORED, []).append(re.sub(r"[^][\w .-]", "_", f"[{section}] {name}" if section else name))
    return found


def _entries(given: Mapping[str, Any]) -> Iterator[tuple[str | None, str, Any]]:
    for key, value in given.items():
        name = {"aliases": "alias", "pci_alias": "alias"}.get(key, str(key))
        if name in _OPTIONS or not isinstance(value, Mapping):
            yield from [] if value is None else [(None, name, value)]
            continue
        section = "DEFAULT" if name.upper() == "DEFAULT" else name.lower()
        for option, inner in value.items():
            if inner is not None:
                yield ("pci", "alias", inner) if (section, option) == _OLD_ALIAS else (section, str(option), inner)


def file_name(given: str) -> str:
    """An error about a missing file would quote it, so the text of a nova.conf must not pass for its name."""
    if "\n" in given or given.lstrip().startswith(("[", "{")):
        raise InputError("scheduler is text, and no file name. Give the name of the nova.conf, or a mapping.")
    return given


def from_file(name: str, content: bytes) -> dict[str, Any]:
    """As from_mapping. Jinja is not rendered, since its variables are the deployment tool's."""
    try:
        text, includes = _without_jinja(content.decode())
    except UnicodeDecodeError:
        raise FileError(name, "is not text in UTF-8. Give the scheduler's nova.conf.") from None
    ini = Ini(name, text)
    if not (ini.headers or includes):
        raise FileError(name, "has no section. Give the scheduler's nova.conf, or scheduler: {} for Nova's defaults.")
    found: dict[str, Any] = {UNRESOLVED: []}
    for option, (section, _) in _OPTIONS.items():
        stated = ini.named(section, option)
        counting = [*ini.named(*_OLD_ALIAS), *stated] if option == "alias" else stated[-1:]
        texts = [_resolved(one) for one in counting]
        if None in texts or (includes and (option == "alias" or not counting)):
            found[UNRESOLVED].append(option)
        elif counting:
            found[option] = _parsed(option, texts if option == "alias" else texts[0], ini.place(counting[-1].start))
    astray = (one for one in ini.assignments if _is_astray(one.section, one.key))
    found[IGNORED] = sorted({f"[{one.section}] {one.key}" for one in astray})
    return from_mapping(found)


def _parsed(option: str, value: Any, place: str) -> Any:
    parse, form = _OPTIONS[option][1]
    parsed = parse(value)
    if parsed is None:
        fix = f"Give {form}, with no comment after it and no indented line below it."
        raise InputError(f"{place}: Nova cannot read the value of {option}. {fix}", key="scheduler")
    return parsed


def _is_astray(section: str, key: str) -> bool:
    """One of our options in the wrong section, or misspelled."""
    meant = closest(key, _OPTIONS)
    if meant is None or (section, key) == (_OPTIONS[meant][0], meant):
        return False
    return section in _SECTIONS or closest(section, _SECTIONS) is not None


def _resolved(assignment: Assignment) -> str | None:
    return None if "{{" in assignment.value else literal(assignment.value)


def _without_jinja(text: str) -> tuple[str, bool]:
    """The text with the same line numbers, and whether it draws in other text. A value that Jinja shapes gets {{."""
    shaped: set[int] = set()
    opened: list[int] = []
    includes = False
    for match in _JINJA_BLOCK.finditer(text):
        word, line = match[1] or "", text.count("\n", 0, match.start())
        includes |= word in ("include", "extends") or match[0].lstrip().startswith("{{")
        shaped.update([line] if word else ())
        if word in ("if", "for", "macro"):
            opened.append(line)
        elif word in ("endif", "endfor", "endmacro") and opened:
            shaped.update(range(opened.pop(), line))
    lines = _JINJA_BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
    value = None  # the first line of the one that an indented line would continue
    for index, written in enumerate(lines):
        is_indented = written[:1] in (" ", "\t") and bool(written.strip())
        if _ASSIGNMENT.match(written) and (index in shaped or not is_indented):
            value, lines[index] = index, _unknown(written) if index in shaped else written
        elif value is not None and is_indented and (index in shaped or not lines[index - 1].strip()):
            lines[value : index + 1] = [_unknown(lines[value]), *[""] * (index - value)]
        elif index in shaped:
            lines[index] = written.strip() if written.lstrip().startswith("[") else ""
        elif not is_indented:
            value = None
    return "\n".join(lines), includes


def _unknown(line: str) -> str:
    return re.split("[=:]", line.strip(), maxsplit=1)[0] + "= {{"
