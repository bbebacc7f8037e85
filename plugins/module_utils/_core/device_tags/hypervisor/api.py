"""The tags in the domains of a libvirt host."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from ...codes import Code
from ...deployments import ForDeployment
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, fail_on_error, silence
from ...options import Ignoring, Words, option
from ...plan import Run
from ...services.libvirt import SYSTEM_URI, Domain, Libvirt
from .apply import perform
from .check import novas_tags_are_missing
from .fw_cfg import QemuFiles, read_content
from .inventory import Directory, sides_of
from .parse.definition import Definition
from .parse.domains import parse_settings, read_wanted
from .plan.writes import DomainPlan, file_to_deliver, plan_domain, summary
from .stored import document_of, stored_entries


@dataclass(frozen=True)
class _LibvirtOptions(ForDeployment, Ignoring):
    uri: str = SYSTEM_URI


@dataclass(frozen=True)
class DomainOptions(_LibvirtOptions):
    domains: Any = option(required=True)
    prune: bool = False
    force: bool = False
    fw_cfg: bool | None = None
    fw_cfg_dir: str = option("/var/lib/libvirt/device-tags", type="path")


@dataclass(frozen=True)
class DomainInfoOptions(_LibvirtOptions):
    domains: Words | None = option(aliases=["domain"])  # a space at its end is part of a domain's name
    inactive: bool = False


def tag_domains(options: DomainOptions, files: Files, run: Run) -> dict[str, Any]:
    settings = parse_settings(
        options.uri, options.fw_cfg_dir, fw_cfg=options.fw_cfg, prune=options.prune, force=options.force
    )
    wanted, findings = read_wanted(options.domains, prune=settings.prune)
    notes, qemu = Notes(options.ignored), QemuFiles(options.deployed_by)
    notes.add(findings)
    with notes, Libvirt(options.uri, writing=not run.check_mode, deployment=options.deployed_by) as libvirt:
        directory = Directory(libvirt.domains())
        findings += directory.empty_listing(libvirt.uri) if any(one.absent for one in wanted) else []
        plans: dict[str, DomainPlan] = {}
        for one in wanted:
            domain = directory.find(one.name)
            try:
                sides = sides_of(domain) if domain else []
            except InputError as error:
                findings.append(_unreadable(one.name, error))
                continue
            if not (domain and sides):
                findings += [] if one.absent else [directory.unknown(one.name)]
            elif domain.uuid in plans:
                text = "the domain is listed twice. Join the two lists of tags."
                findings.append(Finding(Code.DUPLICATE_NAME, "name", text, subject=domain.name))
            else:
                file = file_to_deliver(domain, sides[-1], one, settings)
                in_file = read_content(qemu.on_host(file)) if file else {}
                plans[domain.uuid] = plan_domain(domain, sides, one, settings, in_file)
                findings += plans[domain.uuid].findings
        notes.add_or_stop(findings)
        stages = [[write] for plan in plans.values() for write in plan.writes]
        result = run.carry_out(stages, partial(perform, qemu=qemu), notes.findings)
    return {**result, "domains": [plan.result for plan in plans.values()]}


def read_domains(options: DomainInfoOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, names = options.ignored, options.domains
    results: list[dict[str, Any]] = []
    findings: list[Finding] = []
    with Libvirt(options.uri, deployment=options.deployed_by) as libvirt:
        every = libvirt.domains()
        directory = Directory(every)
        findings += directory.empty_listing(libvirt.uri) if names is None else []
        chosen = {one.name: one for one in every} if names is None else {name: directory.find(name) for name in names}
        for name, domain in chosen.items():
            xml = domain.xml(inactive=options.inactive) if domain else None
            if domain and xml:
                result, found = _read(domain, xml)
                results += result
                findings += found
            elif names is not None:
                findings.append(directory.unknown(name))
    findings = silence(findings, ignored)
    fail_on_error(findings, result={"domains": results})
    return {"changed": False, "domains": results, "findings": as_dicts(findings)}


def _read(domain: Domain, xml: str) -> tuple[list[dict[str, Any]], list[Finding]]:
    try:
        definition = Definition("its XML", xml)
        devices, findings = document_of(definition, stored_entries("its XML", definition))
    except InputError as error:
        return [], [_unreadable(domain.name, error)]
    findings += novas_tags_are_missing(definition)
    return [summary(domain, devices)], [finding.about(domain.name) for finding in findings]


def _unreadable(name: str, error: InputError) -> Finding:
    return Finding(Code.UNREADABLE_DOMAIN, None, str(error), subject=name)
