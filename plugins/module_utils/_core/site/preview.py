"""What a site would do to a cloud's scheduling, worked out before the first write."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..aggregates import api as aggregates
from ..cloud import Cloud, Logins
from ..codes import Code
from ..errors import InputError, RackwrightError
from ..files.transfer import Files
from ..findings import Finding, codes_named, counted, errors_in, silence
from ..flavors import api as flavors
from ..locations import located
from ..options import BareMetalConnection, Ignoring, Names, Words
from ..plan import Pruning, Run
from ..releases import ForRelease, Target
from ..scheduler import api as scheduler
from ..services.detection import nova_target
from ..values import words_in
from .folder import AGGREGATES, FLAVORS
from .targets import NOVA, detected


@dataclass(frozen=True)
class PreviewOptions(
    flavors.InlineFlavors,
    flavors.DefinitionFiles,
    flavors.BootImage,
    aggregates.SiteLists,
    scheduler.ForScheduler,
    ForRelease,
    Ignoring,
    BareMetalConnection,
):
    flavors_src: Words | None = None
    prune_flavors: Names = ()
    exact_flavors: bool = False
    hold_aggregates: Names = ()
    end_holds: bool = False
    other_login: bool = False
    ignore_in: Mapping[str, Any] | None = None


def preview_site(options: PreviewOptions, files: Files, run: Run) -> dict[str, Any]:
    """The result is that of release_info, with more findings. So a site needs no further task, and no further login."""
    stated, ignored, cloud = options.stated_release, options.ignored, Logins(options).main
    target = nova_target(cloud, stated)
    apart = "Its aggregates and host traits have a login of their own, and are left out here."
    findings = [not_previewed(apart)] if options.other_login else []
    try:
        if not errors_in(target.findings):  # or this may be another cloud than was meant
            _Preview(options, files, run, cloud, target).add_to(findings)
    except RackwrightError as error:
        findings.append(not_previewed(error))
    return detected(NOVA, cloud, target, silence([*target.findings, *findings], ignored, writing=True))


def not_previewed(cause: object) -> Finding:
    text = f"it is not known whether the site leaves each flavor a host. {cause}"
    return Finding(Code.NOT_AUDITED, None, text, subject="preview")


class _Preview:
    def __init__(self, options: PreviewOptions, files: Files, run: Run, cloud: Cloud, target: Target) -> None:
        self._options, self._files, self._run, self._cloud, self._target = options, files, run, cloud, target
        by_kind = options.ignore_in or {}
        self._of_flavors, self._of_hosts = (
            options.ignored | codes_named(words_in(by_kind.get(kind))) for kind in (FLAVORS, AGGREGATES)
        )

    def add_to(self, findings: list[Finding]) -> None:
        """What is found before a failure counts."""
        options, files = self._options, self._files
        catalog = flavors.read_catalog(files.get("flavors_src", ()), options.profiles, options.flavors)
        live = aggregates.LiveHosts(self._cloud, self._run)
        hosts = aggregates.SiteHosts(options, files, live, options.hold_aggregates, options.end_holds)
        errors = errors_in(silence(catalog.findings, self._of_flavors, writing=True)) or hosts.errors(self._of_hosts)
        if errors:
            findings += silence([one for one in errors if one.key == "prune"], self._of_hosts, writing=True)
            raise InputError(f"The site has {counted(len(errors), 'error')} to correct first.")
        outcome = hosts.outcome()
        findings += silence(outcome.findings, self._of_hosts, writing=True)
        if not errors_in(findings):
            stranded = silence(self._stranded(catalog, outcome), self._of_flavors)
            findings += located(stranded, catalog.origins if stranded else (), files.get("flavors_src", ()))

    def _stranded(self, catalog: flavors.Catalog, outcome: aggregates.Outcome) -> list[Finding]:
        hosts_change = outcome.aggregates is not None or bool(outcome.traits)
        if not (catalog.flavors or hosts_change):
            return []
        live, patterns = flavors.LiveFlavors(self._cloud, self._run), self._options.prune_flavors
        pruning = Pruning(bool(patterns and catalog.flavors), patterns)
        planned = live.resized(catalog.flavors, pruning, exact=self._options.exact_flavors)
        changed = [one for one in planned.values() if one and one.vcpus and one.ram]
        # Unless the hosts change, no other flavor can lose one. A flavor that is to be deleted needs none.
        asked = [one for one in live.flavors if planned.get(one.name, hosts_change)]
        if not (changed or asked):
            return []
        checker = self._options.permissive_checker(self._files, self._target)
        afterwards = scheduler.Planned(outcome.aggregates, outcome.traits, changed)
        return scheduler.stranded(self._cloud, asked, checker, self._options, self._run, afterwards)
