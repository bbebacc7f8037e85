"""What the modules audit_info and site_export do."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..files.transfer import Files
from ..plan import Run
from .audit import Audit
from .export import Export


def audit_cloud(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    return Audit(options, files, run).result()


def export_site(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    return Export(options, files, run).result()
