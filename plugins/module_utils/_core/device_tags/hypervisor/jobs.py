"""What domain_device_tags and device_metadata_info do."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, codes_named, fail_on_error, silence
from ...plan import Run
from ...services.libvirt import Domain, Libvirt
from ...values import shown
from .definition import Definition
from .domains import Directory, read_wanted
from .plan import DomainPlan, Settings, plan_domain, sides_of, summary
from .stored import document_of, stored_entries


def tag_domains(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    ignored, settings = codes_named(options["ignore"]), _settings(options)
    wanted, findings = read_wanted(options["domains"], prune=settings.prune)
    notes = Notes(ignored)
    notes.add(findings)
    with notes, Libvirt(options["uri"], writing=not run.check_mode) as libvirt:
        directory = Directory(libvirt.domains())
        findings += directory.doubts(options["uri"]) if any(one.absent for one in wanted) else []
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
                plans[domain.uuid] = plan_domain(domain, sides, one, settings)
                findings += plans[domain.uuid].findings
        notes.add_or_stop(findings)
        stages = [[write] for plan in plans.values() for write in plan.writes]
        result = run.carry_out(stages, lambda write: write.perform(), notes.findings)
    return {**result, "domains": [plan.result for plan in plans.values()]}


def read_domains(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    ignored, names = codes_named(options["ignore"]), options["domains"]
    results: list[dict[str, Any]] = []
    findings: list[Finding] = []
    with Libvirt(options["uri"]) as libvirt:
        every = libvirt.domains()
        directory = Directory(every)
        findings += directory.doubts(options["uri"]) if names is None else []
        chosen = {one.name: one for one in every} if names is None else {name: directory.find(name) for name in names}
        for name, domain in chosen.items():
            xml = domain.xml(inactive=options["inactive"]) if domain else None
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
    return [summary(domain, devices)], [finding.about(domain.name) for finding in findings]


def _unreadable(name: str, error: InputError) -> Finding:
    return Finding(Code.UNREADABLE_DOMAIN, None, str(error), subject=name)


def _settings(options: Mapping[str, Any]) -> Settings:
    folder = Path(options["fw_cfg_dir"])
    # libvirt garbles these characters on QEMU's command line, and the domain would no longer start.
    if not (folder.is_absolute() and str(folder).isprintable()) or re.search("[,<>&'\"]", str(folder)):
        raise InputError(f"fw_cfg_dir is {shown(str(folder))}. Give an absolute path without quotes or any of , < > &")
    is_local = not re.match(r"[^/]*//[^/?]", options["uri"])
    return Settings(options["prune"], options["force"], options["fw_cfg"], folder, is_local)
