"""Check flavors against a target: one release, or each of those that a cloud may be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...codes import ERROR, Code
from ...findings import Finding, errors_in
from ...releases import ASSUMED, Release, Target
from ..model import Flavor
from ..parse.catalog import Catalog
from ..registry.lookup import Registry
from .one_release import ReleaseChecker, is_allowed

MODES = ("strict", "permissive", "off")


class Checker:
    """The target's own findings are left to the caller."""

    def __init__(
        self,
        registry: Registry,
        validation: str = "strict",
        allow: Sequence[str] = (),
        image_properties: Mapping[str, Any] | None = None,
        target: Target = ASSUMED,
    ) -> None:
        self.registry = registry
        self.target = target
        self._validation = validation
        self._allow = allow
        self.image_properties = image_properties
        self.by_release = {
            release: ReleaseChecker(release, registry, validation, allow, image_properties)
            for release in target.releases
        }

    def against(self, target: Target) -> Checker:
        return Checker(self.registry, self._validation, self._allow, self.image_properties, target)

    def with_image(self, properties: Mapping[str, Any]) -> Checker:
        return Checker(self.registry, self._validation, self._allow, properties, self.target)

    def check_catalog(self, catalog: Catalog) -> list[Finding]:
        return [*catalog.findings, *self.check_all(catalog.flavors)]

    def check_all(self, flavors: Iterable[Flavor]) -> list[Finding]:
        findings = [finding for flavor in flavors if not flavor.absent for finding in self.check(flavor)]
        return [*self.registry.findings, *self.check_image(), *findings]

    def check(self, flavor: Flavor) -> list[Finding]:
        if self._validation == "off":
            return self.target.judge(lambda release: self.by_release[release].lacked(flavor))
        return self.target.judge(lambda release: self.by_release[release].check(flavor))

    def check_image(self) -> list[Finding]:
        if self._validation == "off":
            return []
        return self.target.judge(lambda release: image.ignored if (image := self.by_release[release].image) else ())

    def without_doubtful_errors(self, catalog: Catalog, findings: Sequence[Finding]) -> list[Finding]:
        """Less the errors that some release does not see. Only the flavors that have one are checked again."""
        own = set(errors_in(findings)) - set(catalog.findings)
        if not own:
            return list(findings)
        faulty = {error.subject for error in own}
        every = self.against(Target(tuple(Release), ASSUMED.source))
        checked = every.check_all(flavor for flavor in catalog.flavors if flavor.name in faulty)
        certain = {(one.subject, one.key) for one in checked if one.severity == ERROR}
        return [one for one in findings if one not in own or (one.subject, one.key) in certain]

    def nova_should_validate(self, key: str, value: str) -> bool:
        """Nova's validator is a second opinion, so it is asked wherever it can have one."""
        definition, releases = self.registry.find(key), self.target.possible
        if self._validation == "off" or definition is None:
            return False
        if any(self.registry.upstream_lack(key, value, release) for release in releases):
            return self._may_lack(key, value)  # whatever allow says: only the site's own definition vouches for it
        is_known = definition.nova_validates and min(releases) >= definition.validated_since
        return is_known and not is_allowed(key, self._allow)

    def nova_may_refuse(self, key: str, value: str) -> bool:
        """Whether a spec that has passed the check, or whose finding is silenced, may yet be one that Nova lacks."""
        is_unknown = any(finding.code is Code.UNKNOWN_RELEASE for finding in self.target.findings)
        return (is_unknown or self._may_lack(key, value)) and self.nova_should_validate(key, value)

    def _may_lack(self, key: str, value: str) -> bool:
        return any(self.registry.lack(key, value, release) for release in self.target.possible)
