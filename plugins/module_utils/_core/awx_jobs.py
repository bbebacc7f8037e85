"""What AWX tells a job about itself."""

from __future__ import annotations

from collections.abc import Callable

from .values import as_text

_PREFIXES = ("tower", "awx")


class AwxJob:
    """AWX gives each fact under tower_, and unless that is switched off also under awx_."""

    def __init__(self, variable: Callable[[str], object]) -> None:
        self._variable = variable
        # Under a prefix that AWX does not use, a variable is someone's own, and may be of another job.
        self._prefixes = [prefix for prefix in _PREFIXES if variable(f"{prefix}_job_id")][:1] or _PREFIXES

    def __getitem__(self, name: str) -> str:
        """Empty if AWX does not say."""
        told = (as_text(self._variable(f"{prefix}_{name}")) for prefix in self._prefixes)
        return next(filter(None, told), "")

    @property
    def in_workflow(self) -> bool:
        return bool(self["workflow_job_name"] or self["workflow_job_id"])

    @property
    def is_slice(self) -> bool:
        """AWX runs the slices in a workflow that has the job template's name, and tells them nothing else."""
        return self["workflow_job_name"] == self["job_template_name"] != ""
