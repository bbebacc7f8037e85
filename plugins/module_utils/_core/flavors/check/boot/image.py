"""The properties of an image, as one release of Nova reads them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....codes import Code
from ....errors import InputError
from ....findings import Finding
from ....releases import ALWAYS, NEWEST, Release, Span
from ....standard_names import span_of_trait
from ....values import as_boolean, as_integer, as_text, shown
from ...registry.definition import Definition, Rule
from ...registry.lookup import Registry

STATELESS = "hw_firmware_stateless"
_NUMBERS = ("min_ram", "min_disk", "hw_video_ram")
# A property that has an extra spec takes its releases from that.
_PROPERTY_SPANS = {STATELESS: Span(Release.DALMATIAN)}
_VALUE_SPANS = {("hw_vif_model", "igb"): Span(Release.EPOXY)}


class Image:
    def __init__(self, properties: Mapping[str, Any], registry: Registry, release: Release = NEWEST) -> None:
        self.properties: dict[str, str] = {}
        self.ignored: list[Finding] = []  # of the image alone
        self.refused: list[Finding] = []  # of each flavor that is to boot it
        self._registry, self._release = registry, release
        for name, value in properties.items():
            text = as_text(value)
            if text is not None:  # Glance also gives lists and nulls, such as tags, which no rule reads
                self._read(name, text)

    def number(self, name: str) -> int:
        return int(self.properties.get(name, 0))

    @property
    def required_traits(self) -> list[str]:
        pairs = self.properties.items()
        return [name[6:] for name, value in pairs if name.startswith("trait:") and value == "required"]

    def _read(self, name: str, text: str) -> None:
        release = self._release
        found = self._registry.find(name.replace("_", ":", 1)) if name.startswith(("hw_", "os_secure_boot")) else None
        definition = found if found and found.image_property else None
        of_property, of_value = self._spans(name, text, definition)
        if release not in of_property:
            advice = (
                f"{name} {of_property.lacked_by(release)}, so Nova ignores it on {release.number}. Do not rely on it."
            )
            self.ignored.append(Finding(Code.NOT_IN_RELEASE, name, advice, subject="image_properties", lenient=True))
        elif release not in of_value:
            cause = f"the image's {name}={text} {of_value.lacked_by(release)}"
            advice = f"{cause}, so the flavor cannot boot that image on {release.number}. Change the image."
            self.refused.append(Finding(Code.NOT_IN_RELEASE, name, advice))
        else:
            self.properties[name] = _normalised(name, text, definition.rule if definition else None)

    def _spans(self, name: str, text: str, definition: Definition | None) -> tuple[Span, Span]:
        """The releases that read the property, and those that take this value."""
        if definition:
            is_lacking = self._registry.lack(definition.name, text, self._release)
            return (definition.span, definition.rule.span_of(text)) if is_lacking else (ALWAYS, ALWAYS)
        if name.startswith("trait:") and text == "required" and self._registry.lack(name, text, self._release):
            return ALWAYS, span_of_trait(name[6:])
        return _PROPERTY_SPANS.get(name, ALWAYS), _VALUE_SPANS.get((name, text), ALWAYS)


def _normalised(name: str, text: str, rule: Rule | None) -> str:
    if name in _NUMBERS or name.startswith("hw_numa_mem.") or (rule and rule.type == "integer"):
        number = as_integer(text)
        if number is None:
            raise InputError(f"image_properties: {name} is {shown(text)}. Give a whole number.")
        return str(number)
    if name == STATELESS or (rule and rule.type == "boolean"):
        return "true" if as_boolean(text) else "false"
    if rule and rule.choices and text not in rule.choices and (name, text) != ("os_secure_boot", "optional"):
        raise InputError(f"image_properties: {name} is {shown(text)}. Give {rule}.")
    return text
