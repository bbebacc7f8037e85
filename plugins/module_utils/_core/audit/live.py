"""What a cloud holds. Each listing is read once, when it is first needed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..cloud import Logins
from ..deploy_templates.model import Node, Template, node_from_ironic, template_from_ironic
from ..findings import Finding
from ..flavors.export import live_flavors
from ..flavors.model import Flavor
from ..services.ironic import Ironic
from ..services.nova import Nova


class LiveCloud:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._logins = Logins(options)
        self._has_second_login = bool(options["baremetal_cloud"])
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
    def nova(self) -> Nova:
        return Nova(self.main)

    @cached_property
    def ironic(self) -> Ironic:
        return Ironic(self._logins.baremetal)

    @property
    def flavors(self) -> list[Flavor]:
        return self._flavor_listing[0]

    @property
    def flavor_caveats(self) -> list[Finding]:
        """What `flavors` may lack: that which the token cannot see, and flavors in mid-replacement."""
        return self._flavor_listing[1]

    @cached_property
    def _flavor_listing(self) -> tuple[list[Flavor], list[Finding]]:
        return live_flavors(self.main, self.nova, None)

    @cached_property
    def templates(self) -> list[Template]:
        return sorted(map(template_from_ironic, self.ironic.templates()), key=lambda template: template.title)

    @cached_property
    def nodes(self) -> list[Node]:
        return sorted(map(node_from_ironic, self.ironic.nodes()), key=lambda node: node.name)
