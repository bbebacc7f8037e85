"""Live things as entries of a site. Each is read back as `site` would read it, before it is trusted."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ..aggregates import api as aggregates
from ..codes import Code
from ..deploy_templates.api import MASK, Template, has_mask
from ..deploy_templates.api import is_entry_of as is_template_entry
from ..errors import InputError, MissingLibraryError
from ..files.documents import read_documents
from ..findings import Finding
from ..flavors.api import Flavor
from ..flavors.api import is_entry_of as is_flavor_entry

Entry = dict[str, Any]
Live = TypeVar("Live", Flavor, Template, aggregates.Aggregate)


def yaml_of(data: Any) -> str:
    try:
        from .yaml_writer import as_yaml
    except ImportError:
        raise MissingLibraryError("PyYAML", sys.executable) from None
    return as_yaml(data)


def flavor_entries(flavors: Iterable[Flavor], findings: list[Finding]) -> list[Entry]:
    return [entry for one in flavors if (entry := _entry_of(one, one.as_entry(), "name", is_flavor_entry, findings))]


def aggregate_entries(live: Iterable[aggregates.Aggregate], findings: list[Finding]) -> list[Entry]:
    found = (_entry_of(one, aggregates.as_entry(one), "name", aggregates.is_entry_of, findings) for one in live)
    return [entry for entry in found if entry]


def template_entries(templates: Iterable[Template], findings: list[Finding]) -> list[Entry]:
    found = (_entry_of(one, one.as_entry(), "uuid", is_template_entry, findings) for one in templates)
    entries = [entry for entry in found if entry]
    text = (
        f"the file has {MASK} in place of a secret. That leaves this cloud's value alone. "
        "Put the real one there before you change these steps or use the site for another cloud."
    )
    masked = (str(entry.get("name") or entry["uuid"]) for entry in entries if has_mask(entry))
    findings += [Finding(Code.MASKED_SECRET, None, text, subject=name, lenient=True) for name in masked]
    return entries


def _entry_of(
    live: Live, whole: Entry, key: str, is_same: Callable[[Entry, Live], bool], findings: list[Finding]
) -> Entry | None:
    """A cloud can hold what a site cannot state. Such a field is left out, because what is not stated is left alone."""

    def comes_back(entry: Mapping[str, Any]) -> bool:
        try:
            return is_same(read_documents("entry.yml", yaml_of(entry).encode())[0].data, live)
        except InputError:
            return False

    if comes_back(whole):
        return whole
    kept = {field: value for field, value in whole.items() if comes_back({key: whole[key], field: value})}
    lost = ", ".join(field for field in whole if field not in kept) if kept else None
    what = f"its {lost} as the cloud has it, so that is left out" if lost else f"its {key}, so it is left out"
    text = f"a site cannot state {what}. Correct it in the cloud, and export again."
    findings.append(Finding(Code.INVALID_FIELD, lost, text, subject=whole["name"], lenient=True))
    return kept or None
