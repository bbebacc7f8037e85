"""Read a cloud part by part. A part that cannot be read becomes a finding, and does not stop the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..aggregates import api as aggregates
from ..codes import ERROR, Code
from ..deploy_templates import api as deploy_templates
from ..drift import Difference, Drift
from ..errors import CloudError, InputError, RackwrightError
from ..files.sources import NamedFiles
from ..files.transfer import Files
from ..findings import Finding, as_dicts, errors_in, silence
from ..flavors import api as flavors
from ..locations import Origin, located
from ..options import BareMetalConnection, Entries, Names, Words
from ..plan import Pruning, Run
from ..releases import ForRelease
from ..scheduler import api as scheduler
from ..site.targets import IRONIC, NOVA
from .devices import DeviceAudit, audit_devices
from .live import LiveCloud


@dataclass(frozen=True)
class AuditOptions(
    flavors.InlineFlavors,
    flavors.FlavorRules,
    flavors.DefinitionFiles,
    deploy_templates.InlineTemplates,
    aggregates.SiteLists,
    DeviceAudit,
    scheduler.Scheduling,
    ForRelease,
    BareMetalConnection,
):
    drift: bool = False
    fail_on_drift: bool = False
    not_compared: Words = ()
    flavors_src: Words | None = None
    templates_src: Words | None = None
    node_traits_src: Words | None = None
    node_traits: Entries | None = None
    prune_flavors: Names = ()
    exact_flavors: bool = False
    prune_templates: Names = ()


def audit_cloud(options: AuditOptions, files: Files, run: Run) -> dict[str, Any]:
    if options.fail_on_drift and not options.drift:
        raise InputError(
            "Drift is to be an error, but there is no site to compare the cloud with. "
            "Give the playbook -e site=DIR, or the module drift: true."
        )
    return _Audit(options, files, run).result()


class _Audit:
    def __init__(self, options: AuditOptions, files: Files, run: Run) -> None:
        self._options = options
        self._files = files
        self._run = run
        self._ignored = options.ignored
        self._checker = options.checker(files)
        self._site_steps = options.declared_steps()
        options.scheduler_settings, options.readings  # noqa: B018 - bad ones fail before the login
        self._cloud = LiveCloud(options, run, options.stated_release, for_upgrade=True)
        self._findings: list[Finding] = []
        self._sections: dict[str, Any] = {}
        self._about: dict[str, str] = {}
        self._differences: list[Difference] = []
        self._blind_spots: list[Finding] = []  # of the findings, those that may hide drift

    def result(self) -> dict[str, Any]:
        has_flavors = self._flavors()
        if self._cloud.has_ironic:
            with self._part("deploy templates and nodes", self._states("templates", "node_traits")):
                self._bare_metal(has_flavors)
        elif self._options.drift and self._states("templates", "node_traits"):
            self._leave_out(
                "deploy templates and nodes", "The site has some, and the cloud has no Ironic. Check cloud."
            )
        devices, findings = audit_devices(self._cloud.main, self._options, self._files, self._run)
        self._findings += findings
        self._sections |= {} if devices is None else {"devices": devices}
        if not (has_flavors or self._sections):
            causes = [finding.message for finding in self._findings] or ["It has neither Nova nor Ironic. Check cloud."]
            raise RackwrightError("\n".join(["No part of the cloud could be read.", *causes]))
        if self._options.drift:
            self._sections["drift"] = [difference.as_dict() for difference in sorted(self._differences)]
        if self._options.fail_on_drift:
            cause = "An audit does not compare this file with the hosts or servers. Run site in check mode."
            for name in self._options.not_compared:
                self._leave_out(name, cause, hides_drift=False)
        return {
            "changed": False,
            "sections": self._sections,
            **self._cloud.about(**self._about),
            "findings": self._judged([*self._cloud.release_findings(), *self._findings]),
        }

    def _judged(self, findings: Sequence[Finding]) -> list[dict[str, Any]]:
        """A site must not be able to silence what the run was told to fail on."""
        drift = (one for one in findings if one.code is Code.DRIFT)
        failing = dict.fromkeys([*drift, *self._blind_spots] if self._options.fail_on_drift else ())
        others = silence((one for one in findings if one not in failing), self._ignored)
        return [*as_dicts(others), *({**one, "severity": ERROR} for one in as_dicts(failing))]

    def _flavors(self) -> bool:
        if not self._cloud.has_nova:
            for things in ("flavors", "aggregates", "host_traits"):
                if self._options.drift and self._states(things):
                    self._leave_out(things, "The site has some, and the cloud has no Nova. Check cloud.")
            return False
        try:
            live = self._cloud.nova
        except CloudError as error:
            if not self._cloud.main.is_system_scoped:
                raise  # with a login that is meant for Nova, a report without flavors must not pass for a clean one
            self._leave_out("flavors", error, self._states("flavors", "aggregates", "host_traits"))
            return False
        self._findings += [*live.caveats, *self._checker.against(self._cloud.target(NOVA)).check_all(live.flavors)]
        self._blind_spots += live.caveats if self._states("flavors") else []
        with self._part("fit", hides_drift=False):
            self._fit(live.flavors)
        with self._part("flavors with the public images", hides_drift=False):
            lenient = self._options.permissive_checker(self._files, self._cloud.target(NOVA))
            self._findings += scheduler.image_clashes(self._cloud.main, live.flavors, lenient)
        if self._options.drift:
            with self._part("drift of the flavors"):
                self._flavor_drift()
            with self._part("drift of the aggregates and host traits", self._states("aggregates", "host_traits")):
                self._host_drift()
        return True

    def _fit(self, live: Sequence[flavors.Flavor]) -> None:
        lenient = self._options.permissive_checker(self._files, self._cloud.running_nova())
        fit = scheduler.fit(self._cloud.main, live, lenient, self._options, self._run, ignored=self._ignored)
        self._sections["fit"], self._about = fit.entries, {"scheduler_source": fit.about["scheduler_source"]}
        self._findings += [finding for finding in fit.findings if finding.code in scheduler.OWN_CODES]

    def _bare_metal(self, has_flavors: bool) -> None:
        specs = {flavor.name: flavor.extra_specs or {} for flavor in self._cloud.nova.flavors} if has_flavors else {}
        plans, findings = self._cloud.ironic.plans(specs, self._site_steps, self._cloud.target(IRONIC))
        self._sections["plans"] = plans["flavors"]
        self._findings += findings
        if self._options.drift:
            if self._states("node_traits"):
                self._blind_spots += self._cloud.ironic.caveats
            self._template_drift()
            self._trait_drift()

    def _flavor_drift(self) -> None:
        files, inline = self._stated("flavors_src"), self._options.flavors
        catalog = flavors.read_catalog(files, self._options.profiles, inline or None)
        if self._is_usable("flavors", catalog.findings, catalog.origins):
            kept, is_stated = sum(not one.absent for one in catalog.flavors), bool(files) or inline is not None
            pruning = self._pruning("flavors", self._options.prune_flavors, kept, is_stated)
            self._note(self._cloud.nova.drift(catalog, pruning, exact=self._options.exact_flavors), catalog.origins)

    def _host_drift(self) -> None:
        live = aggregates.LiveHosts(self._cloud.main, self._run)
        stated = aggregates.SiteHosts(self._options, self._files, live, self._options.hold_aggregates)
        if self._is_usable("aggregates and host traits", stated.errors(self._ignored), stated.origins):
            self._note(stated.drift(), stated.origins)

    def _template_drift(self) -> None:
        files, inline = self._stated("templates_src"), self._options.templates
        catalog = deploy_templates.read_catalog(files, self._stated("steps_src"), inline or None)
        if self._is_usable("deploy templates", catalog.findings, catalog.origins):
            kept, is_stated = sum(not one.absent for one in catalog.templates), bool(files) or inline is not None
            pruning = self._pruning("templates", self._options.prune_templates, kept, is_stated)
            drift = deploy_templates.template_drift(catalog.templates, pruning, self._cloud.ironic.templates)
            self._note(drift, catalog.origins)

    def _trait_drift(self) -> None:
        stated = deploy_templates.read_assignments(self._stated("node_traits_src"), self._options.node_traits)
        if self._is_usable("node traits", stated.findings, stated.origins):
            self._note(deploy_templates.trait_drift(stated.assignments, self._cloud.ironic.nodes), stated.origins)

    def _pruning(self, things: str, patterns: Names, kept: int, is_stated: bool) -> Pruning:
        """The playbook site never prunes by a list that keeps nothing."""
        pruning = Pruning(bool(patterns), patterns)
        try:
            pruning.refuse_empty(kept, things)
        except InputError as error:
            if is_stated:
                self._leave_out(f"pruning of the {things}", f"site would stop, because {error}")
            return Pruning()
        return pruning

    def _stated(self, option: str) -> NamedFiles:
        return self._files.get(option, ())

    def _states(self, *lists: str) -> bool:
        return any(self._stated(f"{name}_src") or getattr(self._options, name) for name in lists)

    def _is_usable(self, things: str, findings: Sequence[Finding], origins: Sequence[Origin]) -> bool:
        """A list that was only half understood would show drift that is none."""
        errors = errors_in(silence(findings, self._ignored, writing=True))
        if errors:
            self._findings += self._located(errors, origins)
            self._leave_out(f"drift of the {things}", "The site's list has errors. Correct them.")
        return not errors

    def _note(self, drift: Drift, origins: Sequence[Origin]) -> None:
        self._differences += drift.differences
        obstacles = self._located(drift.obstacles, origins)
        self._blind_spots += errors_in(obstacles)  # such as a project that is unknown, and so was compared with nothing
        self._findings += [*obstacles, *self._located([one.as_finding() for one in sorted(drift.differences)], origins)]

    def _located(self, findings: Sequence[Finding], origins: Sequence[Origin]) -> list[Finding]:
        return located(findings, origins, [file for files in self._files.values() for file in files])

    @contextmanager
    def _part(self, subject: str, hides_drift: bool = True) -> Iterator[None]:
        try:
            yield
        except CloudError as error:
            self._leave_out(subject, error, hides_drift)

    def _leave_out(self, subject: str, cause: object, hides_drift: bool = True) -> None:
        finding = Finding(Code.NOT_AUDITED, None, f"not audited. {cause}", subject=subject)
        self._findings.append(finding)
        self._blind_spots += [finding] if hides_drift else []
