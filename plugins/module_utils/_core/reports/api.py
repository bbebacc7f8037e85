"""All that the rest of the collection may use of reports."""

from __future__ import annotations

from .account import Failure
from .deploy_plans import plans_report
from .funnel import fit_report
from .site_run import ProgressOptions, conclusion, report, site_progress
from .writing import ReportOptions, TableOptions, findings_table

__all__ = [
    "Failure",
    "ProgressOptions",
    "ReportOptions",
    "TableOptions",
    "conclusion",
    "findings_table",
    "fit_report",
    "plans_report",
    "report",
    "site_progress",
]
