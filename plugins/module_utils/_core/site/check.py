"""Check a whole site with no cloud: each file by its area's own rules, then the areas against each other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from ..codes import Code
from ..datapath import api as datapath
from ..deploy_templates import catalog as template_catalog
from ..deploy_templates import offline as template_checks
from ..deploy_templates.node_traits import Assignment, parse_assignments
from ..device_tags import api as device_tags
from ..errors import InputError
from ..files.documents import Document, read_documents
from ..files.transfer import Files
from ..findings import Finding, as_dicts, codes_named, errors_in, fail_on_error, silence
from ..flavors import catalog as flavor_catalog
from ..flavors import offline as flavor_checks
from ..host_file import HostFile, HostFileKind
from ..locations import Origin, unwrapped
from ..one_time_use import api as one_time_use
from ..spelling import closest, did_you_mean
from ..values import words_in
from . import tags
from .aliases import Offer
from .bare_metal import BareMetal
from .folder import DATAPATH, DOMAINS, FLAVORS, KINDS, NODE_TRAITS, ONE_TIME_USE, SERVERS, TEMPLATES, Folder
from .inventory import unreached
from .reading import Reader, SiteFiles

Options = Mapping[str, Any]
Result = TypeVar("Result")


def check_site(options: Options, files: Files, reader: Reader) -> dict[str, Any]:
    folder = Folder(options["path"])
    check = _Check(folder, options, files, SiteFiles(reader))
    plans, findings = check.run()
    if not errors_in(findings):
        folder.refuse_empty()
    result = {"changed": False, "files": folder.files, "plans": plans}
    if options["fail_on_error"]:
        fail_on_error(findings, result=result)
    return {**result, "findings": as_dicts(findings)}


class _Check:
    def __init__(self, folder: Folder, options: Options, files: Files, site_files: SiteFiles) -> None:
        self._folder, self._options, self._files, self._site_files = folder, options, files, site_files
        self._paths = {kind: paths[0] for kind, paths in folder.files.items() if paths}
        by_kind, self._hosts = _lists(options, "ignore_in", KINDS), _lists(options, "hosts", KINDS)
        self._ignored = {kind: codes_named([*options["ignore"], *by_kind.get(kind, ())]) for kind in KINDS}
        # A bad option is the task's failure, and no file's.
        flavor_checks.checker_of(options, files)
        self._site_steps = template_checks.site_steps_of(options)
        self._findings: list[Finding] = []

    def run(self) -> tuple[list[dict[str, Any]], list[Finding]]:
        flavors = self._read(FLAVORS, self._flavors, flavor_catalog.Catalog([], [], frozenset()))
        templates = self._read(TEMPLATES, self._templates, template_catalog.Catalog([], [], []))
        assignments: list[Assignment] = self._read(NODE_TRAITS, self._assignments, [])
        offer = Offer(self._host_file(ONE_TIME_USE, one_time_use.SITE_FILE) or one_time_use.Offered())
        self._host_file(DATAPATH, datapath.SITE_FILE)
        self._host_file(DOMAINS, device_tags.SITE_FILE)
        self._read(SERVERS, partial(self._servers, flavors), None)

        broken = {finding.subject for finding in errors_in(templates.findings)}
        bare_metal = BareMetal(templates.templates, broken, assignments, self._site_steps)
        wanted = [flavor for flavor in flavors.flavors if not flavor.absent]
        plans, findings = bare_metal.plans(wanted)
        findings += [
            finding.about(flavor.name) for flavor in wanted for finding in offer.findings(flavor.extra_specs or {})
        ]
        self._add(FLAVORS, silence(findings, self._ignored[TEMPLATES]), flavors.origins)
        self._add(TEMPLATES, bare_metal.unused_templates(), templates.origins)

        strays = self._strays(steps_are_known=TEMPLATES not in self._paths or bool(templates.origins))
        return plans, [*self._folder.rivals(), *self._site_files.findings, *strays, *self._findings]

    def _strays(self, *, steps_are_known: bool) -> list[Finding]:
        """Any file may be the steps_src of a template that could not be read."""
        used = [*self._site_files.contents, *(name for name, _ in self._files.get("definitions_src", ()))]
        ignored = codes_named(self._options["ignore"]) | (set() if steps_are_known else {Code.UNKNOWN_FILE})
        return silence(self._folder.strays(used), ignored)

    def _read(self, kind: str, check: Callable[[str], Result], otherwise: Result) -> Result:
        if kind in self._paths:
            with self._site_files.reading(self._paths[kind]):
                return check(self._paths[kind])
        return otherwise

    def _add(self, kind: str, findings: Iterable[Finding], origins: Iterable[Origin]) -> None:
        """What a module would refuse to write is not silenced, or the site would be left half applied."""
        self._findings += self._site_files.located(silence(findings, self._ignored[kind], writing=True), origins)

    def _area_options(self, kind: str) -> Options:
        quiet = [code.label for code in self._ignored[kind] if not code.blocks_writes]
        return {**self._options, "flavors": None, "templates": None, "ignore": quiet}

    def _flavors(self, path: str) -> flavor_catalog.Catalog:
        files = {**self._files, "src": [self._site_files.read(path)]}
        catalog, findings = flavor_checks.findings_of(self._area_options(FLAVORS), files)
        self._findings += findings
        return catalog

    def _templates(self, path: str) -> template_catalog.Catalog:
        """With the findings of the checks too, not only those of the parser."""
        main = self._site_files.read(path)
        step_files = list(map(self._site_files.read, template_catalog.step_files_named(read_documents(*main))))
        files = {"src": [main], "steps_src": step_files}
        catalog, findings = template_checks.findings_of(self._area_options(TEMPLATES), files)
        self._findings += findings
        return template_catalog.Catalog(catalog.templates, findings, catalog.origins)

    def _assignments(self, path: str) -> list[Assignment]:
        """None of them after an error: a flavor would be blamed for what a broken one fails to give."""
        roots = self._site_files.roots(path)
        assignments, findings = parse_assignments(Document(root.source, root.data) for root in roots)
        entries = [entry for root in roots for entry in unwrapped(root, "assignments", "nodetraits").entries()]
        origins = [entry.named(assignment.place) for entry, assignment in zip(entries, assignments)]
        self._add(NODE_TRAITS, findings, [*origins, *roots])
        return [] if errors_in(findings) else assignments

    def _servers(self, flavors: flavor_catalog.Catalog, path: str) -> None:
        self._add(SERVERS, *tags.check_servers(self._site_files.roots(path), flavors.flavors))

    def _host_file(self, kind: str, area: HostFileKind[Result]) -> Result | None:
        def read(path: str) -> Result | None:
            file = HostFile(self._site_files.roots(path), area.shape)
            result = area.check(file)
            if kind in self._hosts:
                file.findings += unreached(file, self._hosts[kind], _lists(self._options, "groups"))
            self._add(kind, file.findings, file.origins)
            return result

        return self._read(kind, read, None)


def _lists(options: Options, option: str, keys: Collection[str] | None = None) -> dict[str, list[str]]:
    """A survey gives a list as text."""
    lists = {}
    for key, value in (options[option] or {}).items():
        if keys is not None and key not in keys:
            hint = did_you_mean(closest(key, keys), f"They are {', '.join(keys)}.")
            raise InputError(f"{option}: {key} is not the name of a site's file. {hint}")
        lists[key] = words_in(value)
    return lists
