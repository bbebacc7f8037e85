"""What the boot rules look at: one flavor, and the properties of an image if there is one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....codes import Code
from ....errors import InputError
from ....findings import Finding
from ....values import as_boolean, as_integer, as_text, shown
from ...model import Flavor
from ...registry.lookup import Registry

_NUMBERS = ("min_ram", "min_disk", "hw_video_ram")
NO_BOOT = "so no server of this flavor can boot"


class Image:
    def __init__(self, properties: Mapping[str, Any], registry: Registry) -> None:
        self.properties: dict[str, str] = {}
        for name, value in properties.items():
            text = as_text(value)
            if text is not None:  # Glance also gives lists and nulls, such as tags, which no rule reads
                self.properties[name] = _normalised(name, text, registry)

    def number(self, name: str) -> int:
        return int(self.properties.get(name, 0))

    @property
    def required_traits(self) -> list[str]:
        pairs = self.properties.items()
        return [name[6:] for name, value in pairs if name.startswith("trait:") and value == "required"]


def _normalised(name: str, text: str, registry: Registry) -> str:
    definition = registry.find(name.replace("_", ":", 1)) if name.startswith(("hw_", "os_secure_boot")) else None
    rule = definition.rule if definition and definition.image_property else None
    if name in _NUMBERS or name.startswith("hw_numa_mem.") or (rule and rule.type == "integer"):
        number = as_integer(text)
        if number is None:
            raise InputError(f"image_properties: {name} is {shown(text)}. Give a whole number.")
        return str(number)
    if name == "hw_firmware_stateless" or (rule and rule.type == "boolean"):
        return "true" if as_boolean(text) else "false"
    if rule and rule.choices and text not in rule.choices and (name, text) != ("os_secure_boot", "optional"):
        raise InputError(f"image_properties: {name} is {shown(text)}. Give {rule}.")
    return text


class Guest:
    """Rules record their findings here. A size that is None is unknown, and the rules that need it hold back."""

    def __init__(self, flavor: Flavor, image: Image | None) -> None:
        self.flavor = flavor
        self.vcpus = flavor.vcpus
        self.specs = flavor.extra_specs or {}
        self.image = image
        self.properties = image.properties if image else {}
        self.findings: list[Finding] = []

    def twin(self, key: str) -> str | None:
        """The image's value for the same setting."""
        return self.properties.get(key.replace(":", "_")) if self.image else None

    def either(self, key: str) -> str | None:
        return self.specs.get(key) or self.twin(key)

    def is_on(self, key: str) -> bool:
        value = self.either(key)
        return value is not None and bool(as_boolean(value))

    def setting(self, key: str) -> str:
        """KEY=VALUE for a message, saying so when it is the image's."""
        if key in self.specs:
            return f"{key}={self.specs[key]}"
        return f"the image's {key.replace(':', '_')}={self.twin(key)}"

    def refuse(self, code: Code, key: str | None, cause: str, fix: str, suggestion: str | None = None) -> None:
        self.findings.append(Finding(code, key, f"{cause}, {NO_BOOT}. {fix}", suggestion))

    def warn(self, code: Code, key: str, text: str, suggestion: str | None = None) -> None:
        self.findings.append(Finding(code, key, text, suggestion))

    def refuse_image(self, key: str, cause: str, fix: str) -> None:
        self.findings.append(Finding(Code.IMAGE_CONFLICT, key, f"{cause}, so the flavor cannot boot that image. {fix}"))

    def conflict(self, key: str) -> None:
        name = key.replace(":", "_")
        cause = f"{key}={self.specs[key]} does not go with the image's {name}={self.twin(key)}"
        self.refuse_image(key, cause, "Set it in only one of them.")
