"""What a variable is for one host of a run: -e, then the site's file for hosts, settings.yml and the inventory."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any
from urllib.parse import quote

from ..codes import Code
from ..errors import InputError
from ..findings import NOTHING_WRITTEN, Finding, codes_named, fail_on_error, silence
from ..options import option
from ..plan import is_pattern
from ..role_connection import mapping_in
from ..role_variables import ROLES, mistyped
from ..spelling import closest, squashed
from ..values import as_text, names_in, words_in
from .folder import AGGREGATES, DATAPATH, DOMAINS, FLAVORS, ONE_TIME_USE, SETTINGS, Folder
from .setting_rules import DEPLOYMENT, OF_ALL_ROLES, OF_THE_PLAYBOOKS, REGION
from .settings import ExtraVars, is_same
from .variables import HELD_AGGREGATES, HOLDS, Inherited, Site, joined

FILE_OF_ROLE = {"one_time_use": ONE_TIME_USE, "metadata_datapath": DATAPATH, "device_tags": DOMAINS}
_WITH_NO_CLOUD = ("device_tags", "guest_device_roles")
_FOR_NOVAS_HOSTS = ("one_time_use", "metadata_datapath")
_FOR_SITE = ("site", "sitedir", "sitepath", "sitefolder")
_PRUNE_PATTERNS = (
    "flavors_prune_pattern",
    "deploy_templates_prune_pattern",
    "aggregates_prune_pattern",
    "aggregates_host_traits_prune_pattern",
)


@dataclass(frozen=True)
class SiteSettingsOptions:
    role: str = option("", required=True, choices=list(ROLES))


class RunVariables:
    """`names` and `given` are the variables as Ansible has them."""

    def __init__(
        self, names: Container[str], given: Inherited, extra: ExtraVars, open_site: Callable[[str], Site]
    ) -> None:
        self.names, self._given, self._extra, self._open_site = names, given, extra, open_site
        self.path = os.path.expanduser((as_text(given("site") or "") or "").strip())
        if given("site_may_be_a_location") and "site" not in extra.values and not _is_like_a_folder(self.path):
            self.path = ""  # many inventories say site: london
        elif given("site") and as_text(given("site")) is None:
            raise InputError("site is not the name of a folder. Give one with -e site=DIR, or none with -e site=.")

    @cached_property
    def site(self) -> Site:
        return self._whole_site.in_region(self.region)

    @cached_property
    def _whole_site(self) -> Site:
        return self._open_site(self.path)

    @cached_property
    def region(self) -> str:
        """Empty for the login's own."""
        stated = self._whole_site.settings.values.get(REGION) if os.path.isdir(self.path) else None
        given = self._given(REGION) if self._is_extra(REGION) or not stated else stated
        if given and as_text(given) is None:
            raise InputError(f"{REGION} is not a name. Give one region, and run once for each.")
        return (as_text(given or "") or "").strip()

    def other_regions(self) -> list[RunVariables]:
        """This run as it would be in each other region of the site, unless -e has chosen one."""
        names = self._whole_site.regions.names if os.path.isdir(self.path) and not self._is_extra(REGION) else []
        others = {name: RunVariables(self.names, self._given, self._extra, self._open_site) for name in names}
        for name, other in others.items():
            other.region = name
        return [other for other in others.values() if other.region != self.region]

    @cached_property
    def _stated(self) -> dict[str, Any]:
        return self.site.settings.values if os.path.isdir(self.path) else {}

    def get(self, name: str) -> Any:
        """None if it is not set."""
        if name not in self._stated or self._is_extra(name):
            return self._given(name)
        return joined(name, self._given, self._stated[name])

    def chosen(self, name: str) -> Any:
        """Only from -e or settings.yml."""
        return self.get(name) if name in self._stated or self._is_extra(name) else None

    def file_name(self, name: str) -> Any:
        """A name that the site gives to all its regions gets that of the region, so that none overwrites another's."""
        path = self.get(name)
        if not (path and self.region and name in self._stated) or self._is_extra(name):
            return path
        if not self.site.regions.names or path != self._whole_site.settings.values.get(name):
            return path
        stem, extension = os.path.splitext(path)
        return f"{stem}.{quote(self.region, safe='')}{extension}"

    def login(self, role: str, name: str = "cloud") -> Any:
        """A role's own variable wins where -e or settings.yml gives it. That of the inventory never did."""
        own = f"{role}_{name}"
        if self._is_extra(f"{role}_connection") and (own in self._stated or name in self._stated):
            named = mapping_in(f"{role}_connection", self._given(f"{role}_connection")).get(name)
            if named and not (self._is_extra(own) or self._is_extra(name)):
                return named  # -e wins over settings.yml
        is_chosen = self._is_extra(own) or (own in self._stated and not self._is_extra(name))
        return (self.get(own) if is_chosen else None) or self.get(name) or ""

    def connection(self, role: str) -> dict[str, Any]:
        """The role's connection options, in the run's region."""
        name = f"{role}_connection"
        options, has_regions = mapping_in(name, self.get(name)), os.path.isdir(self.path) and self.site.regions.names
        self._require_region()
        own = as_text(options.get(REGION) or "")
        # Nothing moves a host to another region, where it would take the devices of a like-named one for its own.
        is_the_hosts = role in _FOR_NOVAS_HOSTS and self.chosen(name) is None
        is_outranked = self._is_extra(REGION) and not (self._is_extra(name) or is_the_hosts)
        if own and self.region and own != self.region and not is_outranked:
            if self.chosen(REGION) or has_regions:
                fix = "Leave this host out with --limit, or correct that." if is_the_hosts else "Keep one of the two."
                raise InputError(f"{REGION} is {self.region}, and {name} names another region. {fix}")
            return options  # an inventory may have a region_name for another use
        return {**options, REGION: self.region} if self.region else options

    def _require_region(self) -> None:
        if not os.path.isdir(self.path):
            return
        fix, inventorys = f"Give -e {REGION}=NAME.", (as_text(self._given(REGION)) or "").strip()
        self.site.require_region(self.region, fix)
        if inventorys != self.region and inventorys in self.site.regions.names:
            raise InputError(f"{REGION} is {self.region} in settings.yml, and {inventorys} in the inventory. {fix}")

    def _refuse_unseen_group(self, role: str) -> None:
        """Ansible chooses a play's hosts before it reads the inventory's variables, and so without the region."""
        name = f"{role}_group"
        is_own = name in self._stated and self._stated[name] != self._whole_site.settings.values.get(name)
        if is_own and not (self.chosen(REGION) or self._is_extra(name)):
            raise InputError(
                f"{self.region} has its own {name}, which the inventory's {REGION} comes too late to choose. "
                f"Give -e {REGION}={self.region}."
            )

    def login_role(self, role: str) -> str:
        """Aggregates are those of the flavors' cloud and region, unless they have a login of their own."""
        is_shared = role == AGGREGATES and not (self.get(f"{role}_connection") or self.chosen(f"{role}_cloud"))
        return FLAVORS if is_shared else role

    def held_aggregates(self) -> list[str]:
        """As far as the controller's own variables and the site tell."""
        of_site = self.site.held_aggregates() if self.path else []
        return list(dict.fromkeys([*words_in(self._given(HELD_AGGREGATES)), *of_site]))

    def findings(self) -> list[Finding]:
        """The mistakes of settings.yml. Only the controller prunes, so only its patterns count."""
        if not os.path.isdir(self.path):
            return []
        is_controller = self._given("inventory_hostname") in ("localhost", "127.0.0.1", "::1")
        return [*self.site.findings(self.region), *(self._widened_patterns() if is_controller else ())]

    def refuse_mistakes(self, ignored: frozenset[Code] = frozenset()) -> None:
        if self.path:
            misnamed = silence(self.site.misnamed(SETTINGS), ignored or self._ignored)
            fail_on_error([*misnamed, *self.findings()], NOTHING_WRITTEN)
            self.site.files  # noqa: B018 - it refuses two spellings of a file
        else:
            fail_on_error(silence(self._missed_sites(), ignored or self._ignored), NOTHING_WRITTEN)

    def of_host(self, role: str, ignored: frozenset[Code] = frozenset()) -> dict[str, Any]:
        """The variables that the role's own file sets for this host."""
        if not self.path or role not in FILE_OF_ROLE:
            return {}
        host, groups = self._given("inventory_hostname"), self._given("group_names") or ()
        return self.site.host_variables(FILE_OF_ROLE[role], host, groups, self.get, ignored or self._ignored)

    def for_role(self, role: str) -> dict[str, Any]:
        """The result of the module site_settings."""
        self.refuse_mistakes()
        self._require_region()
        self._refuse_unseen_group(role)
        of_host = self.of_host(role)
        names = [name for name in self._stated if name.startswith(f"{role}_") and name not in OF_THE_PLAYBOOKS]
        names += [name for name in OF_ALL_ROLES if name in self._stated]
        if self.path:
            self.site.folder.refuse_empty()
            self._refuse_hidden({name: self._stated[name] for name in names if name in HOLDS}, SETTINGS)
            if DEPLOYMENT in self._stated and not self._is_extra(DEPLOYMENT):  # a role would see a blank -e
                self._refuse_hidden({DEPLOYMENT: self._stated[DEPLOYMENT]}, SETTINGS)
            self._refuse_hidden(of_host, FILE_OF_ROLE.get(role, SETTINGS))
        variables = {**{name: self.get(name) for name in names}, **of_host}
        if role in _FOR_NOVAS_HOSTS and (cloud := self.login(role)):
            variables[f"{role}_cloud"] = cloud
        if self.region and role not in _WITH_NO_CLOUD:  # not in its connection, which -e may have given
            variables["rackwright_region"] = self.connection(self.login_role(role))[REGION]
        if role == AGGREGATES and self.path:
            variables |= self._for_aggregates()
        return {
            "variables": {name: value for name, value in variables.items() if name not in self._extra.values},
            "cloud": self.login(self.login_role(role)),
            "baremetal_cloud": self.login(role, "baremetal_cloud"),
            "in_host_file": bool(of_host),
            "left_alone": role == "metadata_datapath" and bool(self.path) and not (of_host or self._has_datapath()),
        }

    def _for_aggregates(self) -> dict[str, Any]:
        held = {HELD_AGGREGATES: self.held_aggregates()} if self.site.held_aggregates() else {}
        self._refuse_hidden(held, ONE_TIME_USE if self.site.files[ONE_TIME_USE] else SETTINGS)
        name = f"{self.login_role(AGGREGATES)}_connection"
        connection = mapping_in(name, self.get(name))
        return {**held, **({f"{AGGREGATES}_connection": connection} if connection else {})}

    @property
    def _ignored(self) -> frozenset[Code]:
        return codes_named(words_in(self.get("site_ignore")))

    def _is_extra(self, name: str) -> bool:
        """AWX passes a blank for each group, and for each question that was not answered."""
        return name in self._extra.values and not (name in OF_THE_PLAYBOOKS and self._given(name) in ("", None))

    def _has_datapath(self) -> bool:
        """Whether the role would do anything but put its defaults in the place of the host's settings."""
        is_described = any(self.get(f"metadata_datapath_{name}") for name in ("nova_host", "options", "ports"))
        source, state = self.get("metadata_datapath_source"), self.get("metadata_datapath_state")
        return is_described or source not in (None, "host") or state == "absent"

    def _refuse_hidden(self, stated: dict[str, Any], kind: str) -> None:
        """Nothing outranks -e, so the site's holds could be lost without a word."""
        names = [name for name in stated if name in self._extra.values]
        if hidden := [name for name in names if not _carries(name, self._given(name), stated[name])]:
            raise InputError(
                f"{' '.join(hidden)} is given both with -e and in {self.site.files[kind][0]}, whose value would be "
                "lost. Keep one of the two."
            )

    def _missed_sites(self) -> Iterator[Finding]:
        """Without its site, a run knows none of the site's holds."""
        for name in (name for name in self._extra.values if closest(squashed(name), _FOR_SITE, most=1)):
            folder = as_text(self._extra.values[name]) or ""
            if os.path.isdir(os.path.expanduser(folder)) and any(Folder(folder).files.values()):
                yield from mistyped(name, folder, "site", "")

    def _widened_patterns(self) -> Iterator[Finding]:
        for name in _PRUNE_PATTERNS:
            if name in self._stated and not self._is_extra(name) and self._given(name) is not None:
                limits, patterns = names_in(self._given(name)), names_in(self._stated[name])
                if patterns != limits and not (patterns and all(_is_within(one, limits) for one in patterns)):
                    text = f"{name} may reach names that the inventory's does not. Narrow it, or keep only one of them."
                    yield self.site.settings.refusal(name, text)


def _is_like_a_folder(text: str) -> bool:
    return os.sep in text or os.path.exists(text)


def _carries(name: str, given: Any, stated: Any) -> bool:
    if name in HOLDS:
        return set(words_in(stated)) <= set(words_in(given))
    return is_same(mapping_in(name, given) if name == "metadata_datapath_options" else given, stated)


def _is_within(pattern: str, limits: Sequence[str]) -> bool:
    """Only a limit's * can stand for a wildcard of the pattern."""
    if is_pattern(pattern):
        plain = [] if "[" in pattern else [limit for limit in limits if "?" not in limit and "[" not in limit]
        return pattern in limits or "*" in limits or any(fnmatchcase(pattern, limit) for limit in plain)
    return pattern in limits or any(fnmatchcase(pattern, limit) for limit in limits)
