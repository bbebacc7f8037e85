"""Live things as entries of a site. Each is read back as `site` would read it, before it is trusted."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ..codes import Code
from ..deploy_templates.entry import TEMPLATE_FIELDS, parse_template
from ..deploy_templates.masking import MASK, has_mask
from ..deploy_templates.model import Node, Template
from ..deploy_templates.plan import plan_changes
from ..errors import InputError, MissingLibraryError
from ..fields import Fields
from ..files.documents import read_documents
from ..findings import Finding, errors_in
from ..flavors.entry import parse_flavor
from ..flavors.model import Flavor
from ..plan import Pruning

Entry = dict[str, Any]
Live = TypeVar("Live", Flavor, Template)


def yaml_of(data: Any) -> str:
    try:
        from .yaml_writer import as_yaml
    except ImportError:
        raise MissingLibraryError("PyYAML", sys.executable) from None
    return as_yaml(data)


def flavor_entries(flavors: Iterable[Flavor], findings: list[Finding]) -> list[Entry]:
    return [entry for one in flavors if (entry := _faithful(one, "name", _is_same_flavor, findings))]


def template_entries(templates: Iterable[Template], findings: list[Finding]) -> list[Entry]:
    entries = [entry for one in templates if (entry := _faithful(one, "uuid", _is_same_template, findings))]
    text = (
        f"the file has {MASK} in place of a secret. That leaves this cloud's value alone. "
        "Put the real one there before you change these steps or use the site for another cloud."
    )
    masked = (str(entry.get("name") or entry["uuid"]) for entry in entries if has_mask(entry))
    findings += [Finding(Code.MASKED_SECRET, None, text, subject=name, lenient=True) for name in masked]
    return entries


def trait_entries(nodes: Iterable[Node]) -> list[Entry]:
    alike = defaultdict(list)
    for node in nodes:
        if node.traits:
            alike[node.traits].append(node.name)
    return [{"nodes": names, "traits": sorted(traits), "state": "exact"} for traits, names in alike.items()]


def _faithful(live: Live, key: str, is_same: Callable[[Entry, Live], bool], findings: list[Finding]) -> Entry | None:
    """A cloud can hold what a site cannot state. Such a field is left out, because what is not stated is left alone."""

    def comes_back(entry: Mapping[str, Any]) -> bool:
        try:
            return is_same(read_documents("entry.yml", yaml_of(entry).encode())[0].data, live)
        except InputError:
            return False

    whole = live.as_entry()
    if comes_back(whole):
        return whole
    kept = {field: value for field, value in whole.items() if comes_back({key: whole[key], field: value})}
    lost = ", ".join(field for field in whole if field not in kept) if kept else None
    what = f"its {lost} as the cloud has it, so that is left out" if lost else f"its {key}, so it is left out"
    text = f"a site cannot state {what}. Correct it in the cloud, and export again."
    findings.append(Finding(Code.INVALID_FIELD, lost, text, subject=whole["name"], lenient=True))
    return kept or None


def _is_same_flavor(entry: Entry, live: Flavor) -> bool:
    flavor, findings = parse_flavor(entry, "", {})
    return not errors_in(findings) and flavor.over(live) == live


def _is_same_template(entry: Entry, live: Template) -> bool:
    fields = Fields(entry, TEMPLATE_FIELDS)
    template = parse_template(fields)
    return not errors_in(fields.findings) and not any(plan_changes([template], [live], Pruning(), update_secrets=False))
