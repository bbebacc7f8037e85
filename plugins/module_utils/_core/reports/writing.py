"""Make the reports that are asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import RackwrightError
from ..plan import Run
from .account import Account
from .files import paths_of, write_report
from .formats import as_json, as_junit
from .metrics import as_metrics
from .model import headline, read_about, read_findings, sample, summary_of, visible
from .page.document import as_html
from .terminal import USUAL_LIMIT, table

_LABELS = {"html": "HTML", "json": "JSON", "junit": "JUnit", "prometheus": "Prometheus"}


@dataclass(frozen=True)
class TableOptions:
    limit: int = USUAL_LIMIT


@dataclass(frozen=True)
class ReportOptions(TableOptions):
    findings: Any = None
    sections: Any = None
    about: Mapping[str, Any] | None = None
    html: str | None = None
    json: str | None = None
    junit: str | None = None
    prometheus: str | None = None


def findings_table(findings: Any, options: TableOptions) -> str:
    return table(read_findings(findings), options.limit)


def write_reports(options: ReportOptions, account: Account, run: Run) -> dict[str, Any]:
    """It writes in check mode too: a report of what would happen is what a dry run is for."""
    findings, about = read_findings(options.findings), read_about(options.about)
    text = "\n".join(filter(None, [headline(about), table(findings, options.limit)]))
    renderers: dict[str, Callable[[], str]] = {
        "html": lambda: as_html(findings, options.sections, headline(about), account),
        "json": lambda: as_json(findings, about, account),
        "junit": lambda: as_junit(findings, about, account),
        "prometheus": lambda: as_metrics(findings, options.sections, about),
    }
    changes = []
    try:
        paths = paths_of({kind: getattr(options, kind) for kind in _LABELS})
        contents = {path: renderers[kind]().encode() for kind, path in paths.items()}
        for path, content in contents.items():
            changes += write_report(path, content, is_watched=path == paths.get("prometheus"))
    except RackwrightError as error:
        raise RackwrightError(str(error), {"changed": bool(changes), "text": text}) from None
    written = run.result(changes, [])
    del written["findings"]
    return {
        **written,
        "text": "\n".join([text, *(f"{_LABELS[kind]} report: {visible(str(path))}" for kind, path in paths.items())]),
        "summary": summary_of(findings),
        "files": {kind: str(path) for kind, path in paths.items()},
        **as_artifacts(
            report_summary=summary_of(findings),
            report_findings=[found.as_dict() for found in sample(findings, USUAL_LIMIT)[0]],
        ),
    }


def as_artifacts(**data: Any) -> dict[str, Any]:
    """What set_stats returns. AWX hands artifacts to later jobs as extra variables, so no input has these names."""
    return {"ansible_stats": {"per_host": False, "aggregate": False, "data": data}}
