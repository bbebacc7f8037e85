"""What a cloud holds. Each listing is read once, when it is first needed."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..cloud import Logins
from ..deploy_templates.api import LiveBareMetal
from ..findings import Finding
from ..flavors.api import LiveFlavors
from ..options import BareMetalConnection
from ..plan import Run
from ..releases import Release, Target
from ..services.detection import ironic_target, nova_target
from ..services.ironic import Ironic
from ..site.targets import NOVA, about, names_of


class LiveCloud:
    def __init__(
        self, options: BareMetalConnection, run: Run, stated: Release | None, for_upgrade: bool = False
    ) -> None:
        self._run, self._stated, self._for_upgrade = run, stated, for_upgrade
        self._targets: dict[str, Target] = {}
        self._logins = Logins(options)
        self._has_second_login = bool(options.baremetal_cloud)
        self.main = self._logins.main

    @property
    def has_nova(self) -> bool:
        return self.main.offers("compute")

    @property
    def has_ironic(self) -> bool:
        """Whoever gives a login for Ironic expects one, and must hear if there is none."""
        return self._has_second_login or self.main.offers("baremetal")

    @property
    def lacks_system_scope(self) -> bool:
        return self.main.is_project_scoped and not self._has_second_login

    def target(self, service: str) -> Target:
        """What to check against, which before an upgrade is not what runs."""
        if service not in self._targets:
            cloud, detect = (self.main, nova_target) if service == NOVA else (self._logins.baremetal, ironic_target)
            self._targets[service] = detect(cloud, self._stated, for_upgrade=self._for_upgrade)
        return self._targets[service]

    def running_nova(self) -> Target:
        """Placement answers for what runs now, whatever was stated."""
        target = self.target(NOVA)
        return nova_target(self.main, None) if target.findings else target

    def release_findings(self) -> list[Finding]:
        return [finding for target in self._targets.values() for finding in target.findings]

    def about(self, **more: str) -> dict[str, Any]:
        return about(self._targets, {**names_of(self.main), **more})

    @cached_property
    def nova(self) -> LiveFlavors:
        return LiveFlavors(self.main, self._run)

    @cached_property
    def ironic(self) -> LiveBareMetal:
        return LiveBareMetal(Ironic(self._logins.baremetal))
