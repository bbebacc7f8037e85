"""What the boot rules look at: one flavor on one release, and the properties of an image if there is one."""

from __future__ import annotations

from ....codes import Code
from ....findings import Finding
from ....releases import Release
from ....values import as_boolean
from ...model import Flavor
from .image import Image

NO_BOOT = "so no server of this flavor can boot"


class Guest:
    """Rules record their findings here. A size that is None is unknown, and the rules that need it hold back."""

    def __init__(self, flavor: Flavor, image: Image | None, release: Release) -> None:
        self.release = release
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
