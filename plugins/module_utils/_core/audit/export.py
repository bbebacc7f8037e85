"""A live cloud as a site folder: read, render, plan, write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..codes import Code
from ..deploy_templates.catalog import parse_catalog
from ..deploy_templates.check import check_templates
from ..deploy_templates.node_traits import parse_assignments
from ..deploy_templates.offline import site_steps_of
from ..errors import CloudError, InputError, RackwrightError
from ..files.documents import Document, read_documents
from ..files.transfer import Files
from ..findings import Finding, as_dicts, codes_named, errors_in, listed, silence
from ..flavors.access import with_access
from ..flavors.offline import checker_of
from ..plan import Run
from ..site.bare_metal import BareMetal
from ..site.folder import FLAVORS, NODE_TRAITS, TEMPLATES, files_of
from .entries import flavor_entries, template_entries, trait_entries, yaml_of
from .folder import FileChange, plan_file, write_file
from .live import LiveCloud

_ALLOW = "vars/allow"  # variables for -e, in a folder that a site's check passes over


class Export:
    """One run of the module site_export."""

    def __init__(self, options: Mapping[str, Any], files: Files, run: Run) -> None:
        self._folder = Path(options["dest"])
        if not options["dest"].strip() or (self._folder.exists() and not self._folder.is_dir()):
            raise InputError(f"dest: {options['dest']!r} is not a folder. Name one, which need not exist yet.")
        self._overwrite = options["overwrite"]
        self._run = run
        self._ignored = codes_named(options["ignore"])
        self._checker = checker_of({**options, "validation": "permissive"}, files)
        self._site_steps = site_steps_of(options)
        self._cloud = LiveCloud(options)
        self._findings: list[Finding] = []
        self._contents: dict[str, Any] = {}
        self._counts: dict[str, int] = {}

    def result(self) -> dict[str, Any]:
        if self._cloud.has_nova:
            self._read_flavors()
        if self._cloud.has_ironic:
            self._read_bare_metal()
        findings = as_dicts(silence(self._findings, self._ignored))
        if not self._contents:
            raise RackwrightError("The login can read neither Nova nor Ironic. Check cloud.", {"findings": findings})
        changes = list(self._plan())
        differing = [change.name for change in changes if change.before is not None]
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
        return {**result, **diff, "exported": self._counts, "findings": findings}

    def _plan(self) -> Iterator[FileChange]:
        found = files_of(str(self._folder)) if self._folder.exists() else {}
        for kind, content in self._contents.items():
            # A second spelling beside the one that is there would break the site.
            name = Path(found[kind][0]).name if found.get(kind) else f"{kind}.yml"
            if not name.lower().endswith((".yml", ".yaml")):
                raise InputError(f"{self._folder} holds {name}, and an export is YAML. Export to another folder.")
            shown = _without_secrets if kind == TEMPLATES else _as_it_is
            if change := plan_file(self._folder, name, _text(content), shown, is_empty=not _has_entries(content)):
                yield change

    def _read_flavors(self) -> None:
        flavors = self._cloud.flavors
        if self._cloud.main.is_admin:
            flavors = list(with_access(self._cloud.nova, self._run, flavors).values())
        self._findings += self._cloud.flavor_caveats
        entries = flavor_entries(flavors, self._findings)
        checked = self._checker.check_all(flavors)
        unknown = [finding for finding in checked if finding.code is Code.UNKNOWN_KEY]
        self._findings += [finding for finding in unknown if finding.suggestion]  # allow is about to hide the slip
        self._warn_of(checked)
        allowed = sorted({finding.key or "" for finding in unknown})
        self._contents.update({FLAVORS: {"flavors": entries}, _ALLOW: {"flavors_allow": allowed}})
        if allowed:
            text = f"the registry lacks {listed(allowed)}. Give check and site -e @{self._folder / _ALLOW}.yml."
            self._findings.append(Finding(Code.UNKNOWN_KEY, None, text, subject=FLAVORS, lenient=True))
        self._counts["flavors"] = len(entries)

    def _read_bare_metal(self) -> None:
        try:
            templates = self._cloud.templates
        except CloudError as error:
            if error.status != 403 or not self._cloud.lacks_system_scope:
                raise  # a site with a part missing by accident must not pass for the whole cloud
            self._leave_out("deploy templates and node traits", error)
            return
        self._contents[TEMPLATES] = {"templates": template_entries(templates, self._findings)}
        self._counts["deploy_templates"] = len(templates)
        checked = list(check_templates(templates, self._site_steps))
        self._warn_of(checked)
        if self._cloud.has_nova:
            broken = {finding.subject for finding in errors_in(checked)}
            self._warn_of(BareMetal(templates, broken, (), self._site_steps).plans(self._cloud.flavors)[1])
        if self._cloud.ironic.shows_every_node:
            self._contents[NODE_TRAITS] = trait_entries(self._cloud.nodes)
            self._warn_of(parse_assignments([Document(f"{NODE_TRAITS}.yml", self._contents[NODE_TRAITS])])[1])
            self._counts["nodes"] = sum(bool(node.traits) for node in self._cloud.nodes)
        else:
            self._leave_out("node traits", "Ironic shows a project only its own nodes. Use a token with system scope.")

    def _warn_of(self, findings: Iterable[Finding]) -> None:
        """The cloud's own errors do not make the export a failure."""
        tail = "Until then, check and site stop at it."
        self._findings += [one._replace(text=f"{one.text} {tail}", lenient=True) for one in errors_in(findings)]

    def _leave_out(self, subject: str, cause: object) -> None:
        self._findings.append(Finding(Code.NOT_AUDITED, None, f"not exported. {cause}", subject=subject))


def _has_entries(content: Any) -> bool:
    return any(content.values()) if isinstance(content, dict) else bool(content)


def _text(content: Any) -> str:
    return f"---\n{yaml_of(content)}"


def _as_it_is(content: bytes) -> str:
    return content.decode(errors="replace")


def _without_secrets(content: bytes) -> str:
    """A file that the operator wrote may hold real passwords, even in comments. So its templates are rendered anew."""
    try:
        templates = parse_catalog(read_documents(f"{TEMPLATES}.yml", content), {}).templates
    except InputError:
        return "# The old content cannot be read as templates, and is not shown because it may hold secrets.\n"
    return _text({"templates": [template.as_entry() for template in templates]})
