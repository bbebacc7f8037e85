"""What an operator puts on a provider in Placement: its custom traits, and its aggregates."""

from __future__ import annotations

from collections.abc import Collection

from ..cloud import Cloud
from ..errors import CloudError
from ..standard_names import CUSTOM
from .placement import CONCURRENT_UPDATE

TRAITS, AGGREGATES = "traits", "aggregates"
_VERSION = (1, 36)
_ATTEMPTS = 10  # each boot on the host, and each report of nova-compute, can make one fail


class ProviderLabels:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("placement", "Placement", 1)
        self._api.require(_VERSION)

    def custom_traits(self, *, in_use: bool = False) -> list[str]:
        query = {"name": f"startswith:{CUSTOM}", **({"associated": "true"} if in_use else {})}
        return list(self._api.call("list the traits", "GET", TRAITS, version=_VERSION, query=query)[TRAITS])

    def create_trait(self, name: str) -> None:
        self._api.call(f"create the trait {name}", "PUT", TRAITS, name, version=_VERSION, repeatable=True)

    def custom_traits_of(self, title: str, uuid: str) -> frozenset[str]:
        path = ("resource_providers", uuid, TRAITS)
        traits = self._api.call(f"read the traits of {title}", "GET", *path, version=_VERSION)[TRAITS]
        return frozenset(trait for trait in traits if trait.startswith(CUSTOM))

    def edit(self, title: str, uuid: str, part: str, added: Collection[str], removed: Collection[str] = ()) -> None:
        """Placement takes only the whole set. Its generation sees to it that nobody else's write is undone."""
        doing, path = f"write the {part} of {title}", ("resource_providers", uuid, part)
        for _ in range(_ATTEMPTS):
            found = self._api.call(f"read the {part} of {title}", "GET", *path, version=_VERSION)
            wanted = {*found[part], *added}.difference(removed)
            if wanted == set(found[part]):
                return
            body = {"resource_provider_generation": found["resource_provider_generation"], part: sorted(wanted)}
            try:
                self._api.call(doing, "PUT", *path, version=_VERSION, body=body, repeatable=True)
                return
            except CloudError as error:
                if error.code != CONCURRENT_UPDATE:
                    raise
        raise CloudError(f"Could not {doing}: others wrote to it {_ATTEMPTS} times in between. Run again.", 409)
