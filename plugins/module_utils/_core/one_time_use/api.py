"""All that the rest of the collection may use of one-time-use devices."""

from __future__ import annotations

from .check import NoTraitError, unprotected
from .model.devices import BURNED, EXPOSED, FREE, IN_USE, STATES
from .model.holds import Holding
from .model.pool import Expected, parse_expected
from .parse.aliases import Alias, Offered, parse_alias
from .parse.site_file import HOLDS, SITE_FILE, site_file, states_one_time_use
from .placement.api import read_pool
from .report import OutcomeOptions, ReportOptions, devices_report, host_outcome

__all__ = [
    "BURNED",
    "EXPOSED",
    "FREE",
    "HOLDS",
    "IN_USE",
    "SITE_FILE",
    "STATES",
    "Alias",
    "Expected",
    "Holding",
    "NoTraitError",
    "Offered",
    "OutcomeOptions",
    "ReportOptions",
    "devices_report",
    "host_outcome",
    "parse_alias",
    "parse_expected",
    "read_pool",
    "site_file",
    "states_one_time_use",
    "unprotected",
]
