"""Sets all that Nova changes in place, and reads a flavor back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from ...errors import CloudError
from ...nova_lock import Lock
from ...services.nova import Nova
from ..model import Flavor, from_nova


class SpecsRefusedError(CloudError):
    """Nova refused the first write to a flavor, and kept none of it."""


class Editor:
    def __init__(self, nova: Nova, lock: Lock, nova_should_validate: Callable[[str, str], bool]) -> None:
        self._nova = nova
        self._lock = lock
        self._nova_should_validate = nova_should_validate

    def read(self, flavor: Flavor) -> Flavor | None:
        """What the cloud now holds under this flavor's ID and name."""
        body = self._nova.flavor(id_of(flavor))
        if body is None or body["name"] != flavor.name:
            return None
        found = from_nova(body)
        return found if found.is_public else replace(found, access=tuple(self._nova.access(found.name, id_of(found))))

    def fill(self, found: Flavor, wanted: Flavor, trusted: Flavor | None) -> None:
        """The likeliest refusal comes first, and access is granted last. Returns only if the result was seen."""
        name, flavor_id = wanted.name, id_of(wanted)
        self._edit_specs(found.extra_specs or {}, wanted, trusted)
        if found.description != wanted.description:
            self._locked().describe(name, flavor_id, wanted.description)
        had, gets = set(found.access or ()), set(wanted.access or ())
        for project in sorted(had - gets):
            self._locked().revoke(name, flavor_id, project)
        for project in sorted(gets - had):
            self._locked().grant(name, flavor_id, project)
        made = self.read(wanted)
        if made is None or _outline(made) != _outline(wanted):
            state = "lacks it" if made is None else "shows other specs or access"
            raise CloudError(
                f"Nova took every write to {name}, and {state}. Check what else changes flavors, and any proxy.", 409
            )

    def _edit_specs(self, old: Mapping[str, str], wanted: Flavor, trusted: Flavor | None) -> None:
        name, flavor_id, new = wanted.name, id_of(wanted), wanted.extra_specs or {}
        # MySQL takes keys that differ only in letter case for one key, so the old spelling has to go first.
        respelled = {key for key in old.keys() - new.keys() if key.lower() in map(str.lower, new)}
        for key in sorted(respelled):
            self._locked().unset_spec(name, flavor_id, key)
        try:
            self._set_specs(wanted, {key: value for key, value in new.items() if old.get(key) != value}, trusted)
        except SpecsRefusedError:
            if respelled:
                self._locked().set_specs(name, flavor_id, {key: old[key] for key in respelled}, validated=False)
            raise
        for key in sorted(old.keys() - new.keys() - respelled):
            self._locked().unset_spec(name, flavor_id, key)

    def _set_specs(self, flavor: Flavor, specs: Mapping[str, str], trusted: Flavor | None) -> None:
        """What the cloud already held goes back unvalidated, so that a stricter Nova cannot make us lose it."""
        held = (trusted.extra_specs if trusted else None) or {}
        checked = {
            key: value
            for key, value in specs.items()
            if held.get(key) != value and self._nova_should_validate(key, value)
        }
        unchecked = {key: value for key, value in specs.items() if key not in checked}
        if checked:
            nova = self._locked()
            try:
                nova.set_specs(flavor.name, id_of(flavor), checked, validated=True)
            except CloudError as error:
                if error.status != 400:
                    raise
                raise SpecsRefusedError(
                    f"{error} This cloud refuses a good extra spec: its Nova is older, or has a rule of its own. "
                    "Remove the spec: a Nova that does not know it would not obey it either.",
                    error.status,
                ) from None
        if unchecked:
            self._locked().set_specs(flavor.name, id_of(flavor), unchecked, validated=False)

    def _locked(self) -> Nova:
        self._lock.keep()
        return self._nova


def id_of(flavor: Flavor) -> str:
    assert flavor.id is not None
    return flavor.id


def _outline(flavor: Flavor) -> tuple[object, ...]:
    """Without what a database may round or spell its own way."""
    return flavor.is_public, {key.lower() for key in flavor.extra_specs or ()}, set(flavor.access or ())
