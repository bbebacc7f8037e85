"""All that the rest of the collection may use of the metadata datapath."""

from __future__ import annotations

from .site_file import SITE_FILE

__all__ = ["SITE_FILE"]
