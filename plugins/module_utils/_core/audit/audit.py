"""Read a cloud part by part. A part that cannot be read becomes a finding, and does not stop the others."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..codes import Code
from ..deploy_templates import offline as offline_templates
from ..deploy_templates.jobs import survey_of
from ..deploy_templates.node_traits import parse_assignments
from ..errors import CloudError, InputError, RackwrightError
from ..files.transfer import Files, documents_of
from ..findings import Finding, as_dicts, codes_named, errors_in, silence
from ..flavors import offline as offline_flavors
from ..flavors.fit import Fitter, fit
from ..locations import Origin, located
from ..options import options_from
from ..plan import Pruning, Run
from ..services.placement import Placement
from .devices import DeviceAudit, audit_devices
from .drift import Difference, Drift, flavor_drift, template_drift, trait_drift
from .live import LiveCloud

_MOST_CANDIDATES = 1000


class Audit:
    """One run of the module audit_info."""

    def __init__(self, options: Mapping[str, Any], files: Files, run: Run) -> None:
        self._options = options
        self._files = files
        self._run = run
        self._ignored = codes_named(options["ignore"])
        self._checker = offline_flavors.checker_of(options, files)
        self._site_steps = offline_templates.site_steps_of(options)
        self._cloud = LiveCloud(options)
        self._findings: list[Finding] = []
        self._sections: dict[str, Any] = {}
        self._differences: list[Difference] = []

    def result(self) -> dict[str, Any]:
        has_flavors = self._flavors()
        if self._cloud.has_ironic:
            with self._part("deploy templates and nodes"):
                self._bare_metal(has_flavors)
        elif self._options["drift"] and (self._stated("templates_src") or self._stated("node_traits_src")):
            self._leave_out(
                "deploy templates and nodes", "The site has some, and the cloud has no Ironic. Check cloud."
            )
        devices, findings = audit_devices(
            self._cloud.main, options_from(DeviceAudit, self._options), self._files, self._run
        )
        self._findings += findings
        self._sections |= {} if devices is None else {"devices": devices}
        if not (has_flavors or self._sections):
            causes = [finding.message for finding in self._findings] or ["It has neither Nova nor Ironic. Check cloud."]
            raise RackwrightError("\n".join(["No part of the cloud could be read.", *causes]))
        if self._options["drift"]:
            self._sections["drift"] = [difference.as_dict() for difference in sorted(self._differences)]
        return {
            "changed": False,
            "sections": self._sections,
            "findings": as_dicts(silence(self._findings, self._ignored)),
        }

    def _flavors(self) -> bool:
        if not self._cloud.has_nova:
            if self._options["drift"] and self._stated("flavors_src"):
                self._leave_out("flavors", "The site has some, and the cloud has no Nova. Check cloud.")
            return False
        try:
            flavors = self._cloud.flavors
        except CloudError as error:
            if not self._cloud.main.is_system_scoped:
                raise  # with a login that is meant for Nova, a report without flavors must not pass for a clean one
            self._leave_out("flavors", error)
            return False
        self._findings += [*self._cloud.flavor_caveats, *self._checker.check_all(flavors)]
        with self._part("fit"):
            lenient = offline_flavors.checker_of({**self._options, "validation": "permissive"}, self._files)
            fitter = Fitter(Placement(self._cloud.main), _MOST_CANDIDATES)
            self._sections["fit"], findings = fit(flavors, lenient, fitter, self._run)
            self._findings += [finding for finding in findings if finding.code is Code.NO_HOST]
        if self._options["drift"]:
            with self._part("drift of the flavors"):
                self._flavor_drift()
        return True

    def _bare_metal(self, has_flavors: bool) -> None:
        templates, nodes = self._cloud.templates, self._cloud.nodes
        specs = {flavor.name: flavor.extra_specs or {} for flavor in self._cloud.flavors} if has_flavors else {}
        survey, findings = survey_of(self._cloud.ironic, templates, nodes, specs, self._site_steps)
        self._sections["plans"] = survey["flavors"]
        self._findings += findings
        if self._options["drift"]:
            self._template_drift()
            self._trait_drift()

    def _flavor_drift(self) -> None:
        options = {**self._options, "flavors": self._options["flavors"] or []}
        catalog = offline_flavors.catalog_of(options, {"src": self._stated("flavors_src")})
        if self._is_usable("flavors", catalog.findings, catalog.origins):
            pruning = self._pruning("flavors", [not one.absent for one in catalog.flavors])
            self._note(flavor_drift(catalog.flavors, pruning, self._cloud, self._run), catalog.origins)

    def _template_drift(self) -> None:
        options = {**self._options, "templates": self._options["templates"] or []}
        catalog = offline_templates.catalog_of(options, {**self._files, "src": self._stated("templates_src")})
        if self._is_usable("deploy templates", catalog.findings, catalog.origins):
            pruning = self._pruning("templates", [not one.absent for one in catalog.templates])
            self._note(template_drift(catalog.templates, pruning, self._cloud.templates), catalog.origins)

    def _trait_drift(self) -> None:
        documents = documents_of(self._options, "node_traits", self._files, "node_traits_src")
        assignments, findings = parse_assignments(documents)
        if self._is_usable("node traits", findings):
            self._note(trait_drift(assignments, self._cloud.nodes))

    def _pruning(self, things: str, kept: Sequence[bool]) -> Pruning:
        """The playbook site never prunes by a list that keeps nothing."""
        patterns = self._options[f"prune_{things}"]
        pruning = Pruning(bool(patterns), patterns)
        try:
            pruning.refuse_empty(sum(kept), things)
        except InputError as error:
            if self._stated(f"{things}_src") or self._options[things] is not None:
                self._leave_out(f"pruning of the {things}", f"site would stop, because {error}")
            return Pruning()
        return pruning

    def _stated(self, option: str) -> Sequence[tuple[str, bytes]]:
        return self._files.get(option, ())

    def _is_usable(self, things: str, findings: Sequence[Finding], origins: Sequence[Origin] = ()) -> bool:
        """A list that was only half understood would show drift that is none."""
        errors = errors_in(silence(findings, self._ignored, writing=True))
        if errors:
            self._findings += self._located(errors, origins)
            self._leave_out(f"drift of the {things}", "The site's list has errors. Correct them.")
        return not errors

    def _note(self, drift: Drift, origins: Sequence[Origin] = ()) -> None:
        self._differences += drift.differences
        findings = [*drift.obstacles, *(difference.as_finding() for difference in sorted(drift.differences))]
        self._findings += self._located(findings, origins)

    def _located(self, findings: Sequence[Finding], origins: Sequence[Origin]) -> list[Finding]:
        return located(findings, origins, [file for files in self._files.values() for file in files])

    @contextmanager
    def _part(self, subject: str) -> Iterator[None]:
        try:
            yield
        except CloudError as error:
            self._leave_out(subject, error)

    def _leave_out(self, subject: str, cause: object) -> None:
        self._findings.append(Finding(Code.NOT_AUDITED, None, f"not audited. {cause}", subject=subject))
