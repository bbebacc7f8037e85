"""What a cloud holds. Each listing is read once, when it is first needed."""

from __future__ import annotations

from functools import cached_property

from ..cloud import Logins
from ..deploy_templates.api import LiveBareMetal
from ..flavors.api import LiveFlavors
from ..options import BareMetalConnection
from ..plan import Run
from ..services.ironic import Ironic


class LiveCloud:
    def __init__(self, options: BareMetalConnection, run: Run) -> None:
        self._run = run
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

    @cached_property
    def nova(self) -> LiveFlavors:
        return LiveFlavors(self.main, self._run)

    @cached_property
    def ironic(self) -> LiveBareMetal:
        return LiveBareMetal(Ironic(self._logins.baremetal))
