"""A playbook's report from its start to its end. That of site stays open, and is written again as the run goes on."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..errors import InputError, RackwrightError
from ..findings import listed
from ..options import option
from ..plan import Run
from .account import Account, Part
from .changes import DEVICES
from .journal import Journal, Noted
from .review import USUAL_CHANGES, review
from .writing import ReportOptions, as_artifacts, write_reports

_ON_HOSTS = (DEVICES, "metadata_datapath", "domain_device_tags")
_AFTER_THE_HOSTS = ("aggregates", "host_traits", "flavors", "server_devices")
_IN_ORDER = ("deploy_templates", "node_traits", *_ON_HOSTS, *_AFTER_THE_HOSTS)


@dataclass(frozen=True)
class ProgressOptions:
    step: str = option("", required=True, choices=["due", "open", "begun", "passed", "guard", "report", "close"])
    area: str | None = option(choices=list(_ON_HOSTS))
    files: Mapping[str, Any] | None = None
    hosts: Mapping[str, Any] | None = None
    report: Mapping[str, Any] | None = None


class Conclusion(NamedTuple):
    review: list[str]
    last_line: str
    complaint: str | None  # why the report could not be written


def site_progress(options: ProgressOptions, host: str, journal: Journal) -> dict[str, Any]:
    if options.step == "due":
        journal.add("due", report=options.report or {})
        return {"changed": False}
    if options.step in ("begun", "passed"):
        if not options.area:
            raise InputError(f"step={options.step} needs an area. Give one of {', '.join(_ON_HOSTS)}.")
        journal.add(options.step, area=options.area, host=host)
        return {"changed": False}
    if options.step == "open":
        journal.add("site", parts=_parts(options.files or {}, options.hosts or {}), report=options.report or {})
    elif options.step == "close":
        journal.add("close")
    noted = journal.read()
    if options.step == "guard":
        _guard(noted)
    elif noted.of_site("site"):
        account = noted.site_account(has_ended=options.step == "close")
        write_reports(_request(noted), account, Run())
        # A job has artifacts only if it ends, and then these are its last.
        return {"changed": False, **_artifacts(replace(account, has_ended=True))}
    return {"changed": False}


def report(options: ReportOptions, run: Run, journal: Journal | None = None) -> dict[str, Any]:
    """The first report in a run of site is that of its check, and is kept for the later writings."""
    noted = journal.read() if journal else Noted([], check_mode=run.check_mode)
    if journal and noted.due is not None:
        journal.add("reported")
    if not (journal and noted.of_site("site")) or noted.of_site("check") or noted.of_site("close"):
        return write_reports(options, noted.run_account(), run)
    result = write_reports(options, noted.site_account(has_ended=False), Run())
    journal.add("check", findings=options.findings, sections=options.sections, about=options.about)
    return {**result, "changed": False, "changes": []}  # the run has just emptied the files, so they always differ


def conclusion(journal: Journal, failed_hosts: Container[str] | None = ()) -> Conclusion:
    noted, complaint = journal.read(failed_hosts), None
    try:
        _write_what_is_owed(noted)
    except RackwrightError as error:
        complaint = str(error)
    whole = noted.run_account()
    reviews = [
        review(site.site_account(has_ended=True), None if _request(site).limit == 0 else USUAL_CHANGES)
        for site in noted.sites()
    ] or [review(Account(whole.check_mode, whole.losses))]
    return Conclusion([line for lines in reviews for line in lines], whole.last_line(), complaint)


def _write_what_is_owed(noted: Noted) -> None:
    """An earlier run's files must not pass for this one's. The metrics stay: their age is what raises the alert."""
    if noted.of_site("site") and not noted.of_site("close"):
        write_reports(_request(noted), noted.site_account(has_ended=True), Run())
    if noted.due is not None:
        account = replace(noted.run_account(), has_ended=False)
        findings = [error.as_dict() for error in account.errors()]
        write_reports(replace(ReportOptions(**noted.due), findings=findings, prometheus=None), account, Run())


def _parts(files: Mapping[str, Any], hosts: Mapping[str, Sequence[str]]) -> list[Part]:
    parts = [Part(area, list(hosts.get(area) or ())) for area in _IN_ORDER if files.get(area)]
    return [part for part in parts if part.hosts or part.area not in _ON_HOSTS]


def _guard(noted: Noted) -> None:
    hosts = noted.unfinished_hosts(DEVICES)
    if hosts and any(part.area in _AFTER_THE_HOSTS for part in noted.parts):
        raise RackwrightError(
            f"No aggregate, flavor or server was applied, because the devices of {listed(hosts)} are not protected, or "
            "not known to be: the one-time-use step did not pass there. Mend or deploy what its failure names, and run "
            f"again. To go on without a host, leave it out, as with --limit 'all,localhost,!{hosts[0]}'."
        )


def _request(noted: Noted) -> ReportOptions:
    (site,), checks = noted.of_site("site"), noted.of_site("check") or [{"findings": []}]
    results = {name: checks[0].get(name) for name in ("findings", "sections", "about")}
    return ReportOptions(**{**site["report"], **results})


def _artifacts(account: Account) -> dict[str, Any]:
    counts = {"check_mode": account.check_mode, "changes": len(account.changes), "losses": len(account.losses)}
    return as_artifacts(
        report_outcome={**account.status(), **counts},
        report_changes=list(account.changes[:USUAL_CHANGES]),
        report_review=[*review(account), account.last_line()],
    )
