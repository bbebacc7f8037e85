"""A live cloud as a site folder: read, render, plan, write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..aggregates import api as aggregates
from ..codes import Code
from ..deploy_templates import api as deploy_templates
from ..errors import CloudError, FileError, InputError, RackwrightError
from ..files.transfer import Files
from ..findings import NOTHING_WRITTEN, Finding, as_dicts, errors_in, fail_on_error, listed, silence
from ..flavors.api import BootImage, DefinitionFiles, Flavor
from ..options import BareMetalConnection, Ignoring, option
from ..plan import Run
from ..releases import ForRelease, Target
from ..services.keystone import Keystone
from ..site.folder import AGGREGATES, FLAVORS, HOST_TRAITS, NODE_TRAITS, SETTINGS, TEMPLATES, Folder, files_of
from ..site.targets import IRONIC, NOVA
from .entries import Entry, aggregate_entries, flavor_entries, template_entries, yaml_of
from .folder import FileChange, plan_file, write_file
from .live import LiveCloud

_ALLOW = "vars/allow"  # for those who give it with -e, as they had to before a site had settings


@dataclass(frozen=True)
class ExportOptions(BootImage, DefinitionFiles, deploy_templates.SiteSteps, ForRelease, Ignoring, BareMetalConnection):
    dest: str = option("", type="path", required=True)
    overwrite: bool = False
    ids: bool = True


def export_site(options: ExportOptions, files: Files, run: Run) -> dict[str, Any]:
    return _Export(options, files, run).result()


class _Export:
    def __init__(self, options: ExportOptions, files: Files, run: Run) -> None:
        self._folder = Path(options.dest)
        if not options.dest.strip() or (self._folder.exists() and not self._folder.is_dir()):
            raise InputError(f"dest: {options.dest!r} is not a folder. Name one, which need not exist yet.")
        _refuse_regions(self._folder)
        self._overwrite, self._with_ids = options.overwrite, options.ids
        self._run = run
        self._ignored = options.ignored
        self._checker = options.permissive_checker(files)
        self._site_steps = options.declared_steps()
        self._cloud = LiveCloud(options, run, options.stated_release)
        self._settings: list[FileChange] = []
        self._findings: list[Finding] = []
        self._contents: dict[str, Any] = {}
        self._counts: dict[str, int] = {}

    def result(self) -> dict[str, Any]:
        if self._cloud.has_nova:
            self._read_flavors()
            self._read_hosts()
        if self._cloud.has_ironic:
            self._read_bare_metal()
        findings = as_dicts(silence(self._findings, self._ignored))
        if not self._contents:
            raise RackwrightError("The login can read neither Nova nor Ironic. Check cloud.", {"findings": findings})
        changes = [*self._plan(), *self._settings]
        differing = [change.name for change in changes if change.before is not None and not change.is_addition]
        if differing and not self._overwrite:
            raise RackwrightError(
                f"{self._folder} holds another {' and '.join(differing)}, so nothing was written. Export to another "
                "folder, or set overwrite (for the playbook, export_overwrite), with --check --diff to look first.",
                {"findings": findings},
            )
        for done, change in enumerate(() if self._run.check_mode else changes):
            try:
                write_file(change)
            except InputError as error:
                raise RackwrightError(str(error), {"changed": done > 0, "findings": findings}) from None
        result = {"changed": bool(changes), "changes": [change.summary() for change in changes]}
        diff = {"diff": [change.diff() for change in changes]} if self._run.diff else {}
        return {**result, **diff, **self._cloud.about(), "exported": self._counts, "findings": findings}

    def _plan(self) -> Iterator[FileChange]:
        for kind, content in self._contents.items():
            name = self._name_of(kind)
            if not name.lower().endswith((".yml", ".yaml")):
                raise InputError(f"{self._folder} holds {name}, and an export is YAML. Export to another folder.")
            shown = _without_secrets if kind == TEMPLATES else _as_it_is
            if change := plan_file(self._folder, name, _text(content), shown, is_empty=not _has_entries(content)):
                yield change

    def _name_of(self, kind: str) -> str:
        """A second spelling beside the one that is there would break the site."""
        found = files_of(str(self._folder)).get(kind) if self._folder.exists() else None
        return Path(found[0]).name if found else f"{kind}.yml"

    def _read_flavors(self) -> None:
        flavors = self._cloud.nova.with_access()
        self._findings += self._cloud.nova.caveats
        entries = self._shorn(flavor_entries(self._by_project_name(flavors), self._findings), "id")
        checked = self._checker.against(self._target(NOVA)).check_all(flavors)
        unknown = [finding for finding in checked if finding.code is Code.UNKNOWN_KEY]
        self._findings += [finding for finding in unknown if finding.suggestion]  # allow is about to hide the typo
        self._warn_of(checked)
        allowed = sorted({finding.key or "" for finding in unknown})
        self._contents.update({FLAVORS: {"flavors": entries}, _ALLOW: {"flavors_allow": allowed}})
        if allowed:
            self._allow(allowed)
        self._counts["flavors"] = len(entries)

    def _by_project_name(self, flavors: Sequence[Flavor]) -> Iterator[Flavor]:
        names = Keystone(self._cloud.main).project_names() if any(flavor.access for flavor in flavors) else {}
        for flavor in flavors:
            self._warn_of_ids(flavor.name, "access", [one for one in flavor.access or () if one not in names])
            yield replace(flavor, access=flavor.access and tuple(sorted(names.get(one, one) for one in flavor.access)))

    def _shorn(self, entries: list[Entry], key: str) -> list[Entry]:
        """An entry whose name a site cannot state has only its ID."""
        if self._with_ids:
            return entries
        return [{word: one[word] for word in one if word != key or "name" not in one} for one in entries]

    def _warn_of_ids(self, subject: str, key: str, ids: Sequence[str]) -> None:
        if ids and not self._with_ids:
            text = f"{key} has to keep {listed(ids)}, which a cloud with another Keystone lacks. Override it there."
            self._findings.append(Finding(Code.ID_KEPT, key, text, subject=subject))

    def _read_hosts(self) -> None:
        live = aggregates.LiveHosts(self._cloud.main, self._run)
        try:
            found, caveats = aggregates.operators_aggregates(live)
            traits = aggregates.trait_entries(live) if self._cloud.main.offers("placement") else []
        except CloudError as error:
            if error.status != 403:
                raise
            self._leave_out("aggregates and host traits", error)
            return
        self._findings += caveats
        entries = aggregate_entries(found, self._findings)
        for aggregate in found:
            for key in (key for key in aggregate.metadata if key.startswith("filter_tenant_id")):
                self._warn_of_ids(aggregate.name, key, [aggregate.metadata[key]])
        self._contents.update({AGGREGATES: {"aggregates": entries}, HOST_TRAITS: traits})
        self._warn_of(aggregates.check_catalog(aggregates.read_catalog((), entries)))
        counts = {AGGREGATES: len(entries), HOST_TRAITS: sum(len(one["hosts"]) for one in traits)}
        self._counts |= {
            kind: count for kind, count in counts.items() if count or (self._folder / self._name_of(kind)).exists()
        }

    def _allow(self, keys: Sequence[str]) -> None:
        from .settings import ALLOW, plan_settings  # it needs PyYAML, which the entries have proved to be there

        path = self._folder / self._name_of(SETTINGS)
        try:
            self._settings += filter(None, [plan_settings(path, keys)])
            outcome = f"{ALLOW} in {path} lets them pass."
        except FileError as error:
            outcome = f"{error}. Copy them from {self._folder / _ALLOW}.yml to its {ALLOW}."
        text = f"the registry lacks {listed(keys)}. {outcome}"
        self._findings.append(Finding(Code.UNKNOWN_KEY, None, text, subject=FLAVORS, lenient=True))

    def _read_bare_metal(self) -> None:
        try:
            templates = self._cloud.ironic.templates
        except CloudError as error:
            if error.status != 403 or not self._cloud.lacks_system_scope:
                raise  # a site with a part missing by accident must not pass for the whole cloud
            self._leave_out("deploy templates and node traits", error)
            return
        self._contents[TEMPLATES] = {"templates": self._shorn(template_entries(templates, self._findings), "uuid")}
        self._counts["deploy_templates"] = len(templates)
        target = self._target(IRONIC)
        checked = deploy_templates.check_templates(templates, self._site_steps, target)
        self._warn_of(checked)
        if self._cloud.has_nova:
            specs = {flavor.name: flavor.extra_specs or {} for flavor in self._cloud.nova.flavors}
            self._warn_of(
                deploy_templates.StatedNodes(templates, checked, (), self._site_steps, target).plans(specs)[1]
            )
        if self._cloud.ironic.caveats:
            self._leave_out("node traits", "Ironic shows a project only its own nodes. Use a token with system scope.")
            return
        nodes = self._cloud.ironic.nodes
        self._contents[NODE_TRAITS] = deploy_templates.trait_entries(nodes)
        written = f"{NODE_TRAITS}.yml", _text(self._contents[NODE_TRAITS]).encode()
        self._warn_of(deploy_templates.read_assignments([written]).findings)
        self._counts["nodes"] = sum(bool(node.traits) for node in nodes)

    def _target(self, service: str) -> Target:
        target = self._cloud.target(service)
        fail_on_error(target.findings, NOTHING_WRITTEN)
        self._findings += target.findings
        return target

    def _warn_of(self, findings: Iterable[Finding]) -> None:
        """The cloud's own errors do not make the export a failure."""
        tail = "Until then, site stops at it."
        self._findings += [one._replace(text=f"{one.text} {tail}", lenient=True) for one in errors_in(findings)]

    def _leave_out(self, subject: str, cause: object) -> None:
        self._findings.append(Finding(Code.NOT_AUDITED, None, f"not exported. {cause}", subject=subject))


def _refuse_regions(path: Path) -> None:
    """Even a file that is only added would go to every region, with this one's hosts in it."""
    folder = Folder(str(path)) if path.is_dir() else None
    if folder and folder.files[SETTINGS] and (overrides := folder.overrides()):
        raise InputError(
            f"{path} has overrides for a region, such as {overrides[0]}, and an export would give every region what "
            "this one has. Export to another folder, or see the differences with audit."
        )


def _has_entries(content: Any) -> bool:
    return any(content.values()) if isinstance(content, dict) else bool(content)


def _text(content: Any) -> str:
    return f"---\n{yaml_of(content)}"


def _as_it_is(content: bytes) -> str:
    return content.decode(errors="replace")


def _without_secrets(content: bytes) -> str:
    """A file that the operator wrote may hold real passwords, even in comments. So its templates are rendered anew."""
    try:
        templates = deploy_templates.read_catalog([(f"{TEMPLATES}.yml", content)], ()).templates
    except InputError:
        return "# The old content cannot be read as templates, and is not shown because it may hold secrets.\n"
    return _text({"templates": [template.as_entry() for template in templates]})
