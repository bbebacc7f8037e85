"""All that the rest of the collection may use of one-time-use devices."""

from __future__ import annotations

from .aliases import Offered
from .cloud_jobs import read_pool
from .devices import BURNED, EXPOSED, FREE, IN_USE, STATES
from .holds import Holding
from .protection import Expected, NoTraitError, parse_expected, unprotected
from .site_file import HOLDS, SITE_FILE, states_one_time_use

__all__ = [
    "BURNED",
    "EXPOSED",
    "FREE",
    "HOLDS",
    "IN_USE",
    "SITE_FILE",
    "STATES",
    "Expected",
    "Holding",
    "NoTraitError",
    "Offered",
    "parse_expected",
    "read_pool",
    "states_one_time_use",
    "unprotected",
]
