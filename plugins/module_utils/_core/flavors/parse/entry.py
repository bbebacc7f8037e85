"""Parse one flavor of a catalog, holding each field to what Nova's API takes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding, errors_in
from ...key_values import parse_specs
from ...services.nova_internal import INTERNAL_PREFIX
from ...spelling import closest, did_you_mean, squashed
from ...values import as_boolean, as_text, shown
from ..model import Flavor
from ..registry.lookup import BUILT_IN

FLAVOR_FIELDS = Vocabulary(
    {
        "name": (),
        "id": ("flavorid",),
        "vcpus": ("vcpu", "cpus", "cpu"),
        "ram": ("memory", "memory_mb", "memory_mib", "ram_mb"),
        "disk": ("root_gb", "disk_gb"),
        "ephemeral": ("ephemeral_gb", "OS-FLV-EXT-DATA:ephemeral"),
        "swap": (),
        "rxtx_factor": (),
        "is_public": ("public", "os-flavor-access:is_public"),
        "visibility": (),
        "description": (),
        "extra_specs": ("properties",),
        "profiles": ("profile",),
        "access": ("projects", "project", "tenants", "access_project_ids"),
        "state": (),
    }
)
_READ_ONLY = ("OS-FLV-DISABLED:disabled", "links")
_SETTINGS = ("vcpus", "ram", "disk", "ephemeral", "swap", "rxtx_factor", "extra_specs", "profiles")
_SPECS_WITHOUT_NAMESPACE = ("group_policy", "hide_hypervisor_id")
_SPECS_BY_SPELLING = {squashed(one.name): one.name for one in BUILT_IN}
_LARGEST = 2**31 - 1
_LARGEST_FACTOR = 3.40282e38
_ID = re.compile(r"(?! )[a-zA-Z0-9. _-]{1,255}(?<! )")


def parse_flavor(
    entry: Mapping[str, Any], place: str, profiles: Mapping[str, Mapping[str, str]], below: Flavor | None = None
) -> tuple[Flavor, list[Finding]]:
    """`place` stands in for a name that is missing. `below` is the entry that this one overrides."""
    fields = Fields(entry, FLAVOR_FIELDS)
    access = None if fields.stated.get("access") == "" else fields.names("access")
    flavor = Flavor(
        name=_name(fields) or place,
        id=_id(fields),
        vcpus=fields.integer("vcpus", 1, _LARGEST),
        ram=fields.integer("ram", 1, _LARGEST, " of MiB"),
        disk=fields.integer("disk", 0, _LARGEST, " of GiB"),
        ephemeral=fields.integer("ephemeral", 0, _LARGEST, " of GiB"),
        swap=0 if fields.stated.get("swap") == "" else fields.integer("swap", 0, _LARGEST, " of MiB"),
        rxtx_factor=_rxtx_factor(fields),
        is_public=_is_public(fields, access),
        description=_description(fields),
        extra_specs=_extra_specs(fields, profiles, (below and below.extra_specs) or {}),
        access=None if access is None else tuple(sorted(access)),
        absent=fields.choice("state", ("present", "absent")) == "absent",
    )
    for field, text in (("name", flavor.name), ("id", flavor.id or "")):
        if text.lower().startswith(INTERNAL_PREFIX):
            use = "in which the flavors module keeps its lock and its records"
            fields.refuse(field, f"the {field} starts with {INTERNAL_PREFIX}, as do those {use}. Choose another.")
    return replace(flavor.over(below), absent=flavor.absent) if below else flavor, fields.findings


def is_entry_of(entry: Mapping[str, Any], live: Flavor) -> bool:
    """Whether applying the entry would leave the live flavor as it is."""
    flavor, findings = parse_flavor(entry, "", {})
    return not errors_in(findings) and flavor.over(live) == live


def foreign_keys(entry: Mapping[str, Any]) -> list[str]:
    """Those that are no field, unless the entry has something that only a flavor has. Many things have a name."""
    if any(FLAVOR_FIELDS.field(word) in _SETTINGS for word in entry):
        return []
    if "access" in entry or entry.get("state") == "absent":  # these need no size, and often have a remark
        return []
    others = [word for word in entry if not (FLAVOR_FIELDS.field(word) or word in _READ_ONLY)]
    for word in others:
        if (
            _is_spec(word)
            or squashed(word) in _SPECS_BY_SPELLING
            or FLAVOR_FIELDS.unknown(word).suggestion in _SETTINGS
        ):
            return []
    return others


def _is_spec(word: str) -> bool:
    return ":" in word or word in _SPECS_WITHOUT_NAMESPACE


def _is_enabled(word: str, value: Any) -> bool:
    """The SCS files and openstacksdk say so of each flavor. No API can disable one."""
    return word in ("disabled", "is_disabled") and as_boolean(value) is False


def _name(fields: Fields) -> str | None:
    name = fields.text("name")
    if not name:
        if as_text(fields.stated.get("name", "")) is not None:
            fields.refuse("name", "the flavor has no name. Give it one.")
    elif name != name.strip():
        fields.refuse("name", f"the name {shown(name)} starts or ends with white space. Remove it.", name.strip())
    elif len(name) > 255 or not _printable(name):
        fields.refuse("name", f"Nova refuses the name {shown(name)}. Use up to 255 printable characters.")
        return None
    return name


def _id(fields: Fields) -> str | None:
    text = fields.text("id")
    if not text or text == "auto":
        return None
    if _ID.fullmatch(text) and text not in (".", "..", "detail"):  # these three cannot be named in a URL
        return text
    fields.refuse("id", f"the id {shown(text)} cannot be used. Use up to 255 letters, digits, spaces and . _ -")
    return None


def _rxtx_factor(fields: Fields) -> float | None:
    value = fields.stated.get("rxtx_factor", "")
    if value == "":
        return None
    try:
        factor = float(as_text(value) or "")
    except ValueError:
        factor = 0
    if 0 < factor <= _LARGEST_FACTOR:
        return factor
    fields.refuse("rxtx_factor", f"rxtx_factor is {shown(value)}. Give a number above 0, such as 1.0.")
    return None


def _is_public(fields: Fields, access: list[str] | None) -> bool | None:
    is_public = fields.boolean("is_public")
    visibility = fields.choice("visibility", ("public", "private"))
    if visibility:
        if is_public is not None and is_public != (visibility == "public"):
            fields.refuse("visibility", f"visibility is {visibility}, and is_public says the opposite. Keep one.")
        is_public = visibility == "public"
    if access and is_public:
        fields.refuse("access", "a public flavor has no access list. Set is_public: false, or remove access.")
    return False if access else is_public


def _description(fields: Fields) -> str | None:
    text = fields.text("description")
    if text is None:
        return None
    text = text.rstrip("\r\n")  # every YAML block scalar ends with a line break
    if len(text) > 65535 or not _printable(text):
        fields.refuse("description", "Nova refuses this description. Use one line of up to 65535 printable characters.")
        return None
    return text


def _printable(text: str) -> bool:
    if text.isascii():
        return text.isprintable()
    kinds = map(unicodedata.category, text)
    return max(text) < "\uffff" and not any(kind[0] == "C" or kind in ("Zl", "Zp") for kind in kinds)


def _extra_specs(
    fields: Fields, profiles: Mapping[str, Mapping[str, str]], inherited: Mapping[str, str]
) -> dict[str, str] | None:
    inline = {}
    for word, value in fields.others.items():
        if word in _READ_ONLY or _is_enabled(word, value):
            continue
        if _is_spec(word):
            inline[word] = value
        elif squashed(word) in ("private", "isprivate"):  # the client's flag; passed over, it leaves the flavor public
            text = f"{shown(word)} is not a field. For a private flavor, write is_public: false."
            fields.findings.append(Finding(Code.MISTYPED_FIELD, word, text, "is_public"))
        elif squashed(word) in _SPECS_BY_SPELLING:
            spec = _SPECS_BY_SPELLING[squashed(word)]
            text = f"{shown(word)} is not a field. Did you mean the extra spec {spec}?"
            fields.findings.append(Finding(Code.MISTYPED_FIELD, word, text, spec))
        else:
            fields.findings.append(FLAVOR_FIELDS.unknown(word))
    names = fields.names("profiles")
    if not (inline or names is not None or "extra_specs" in fields.stated):
        return None

    specs = dict(inherited)
    for name in names or ():
        if name not in profiles:
            meant = closest(name, profiles)
            text = f"the profile {shown(name)} is not defined. {did_you_mean(meant, 'Define it under profiles.')}"
            fields.findings.append(Finding(Code.UNKNOWN_PROFILE, "profiles", text, meant))
        specs.update(profiles.get(name, {}))
    if inline:
        specs, problems = parse_specs(inline, specs)
        fields.findings += problems
    beside = specs
    specs, problems = parse_specs(fields.stated.get("extra_specs", {}), specs)
    fields.findings += problems
    for key in inline:
        if specs.get(key) != beside.get(key):
            text = f"{shown(key)} is given both beside the name and under extra_specs. Keep one."
            fields.findings.append(Finding(Code.DUPLICATE_KEY, key, text))
    return specs
