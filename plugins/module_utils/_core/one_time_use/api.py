"""All that the rest of the collection may use of one-time-use devices."""

from __future__ import annotations

from .check import NoTraitError, unprotected
from .model.devices import BURNED, EXPOSED, FREE, IN_USE, STATES
from .model.holds import Holding
from .model.pool import Expected, parse_expected
from .parse.aliases import Alias, Offered, misfits, parse_aliases
from .parse.site_file import HOLDS, SITE_FILE, site_file, states_one_time_use
from .pci_config.check.aliases import refused_aliases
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
    "misfits",
    "parse_aliases",
    "parse_expected",
    "read_pool",
    "refused_aliases",
    "site_file",
    "states_one_time_use",
    "unprotected",
]
