"""All that the rest of the collection may use of device tags."""

from __future__ import annotations

from .site_file import SITE_FILE

__all__ = ["SITE_FILE"]
