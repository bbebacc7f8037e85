"""Whether an AWX job may apply a site: not as a slice, and only in the revision that was previewed."""

from __future__ import annotations

import os
import re

from ..values import as_text
from .run_variables import RunVariables

_WAIVER = (
    "Nothing is applied. To apply whatever the project holds, give the workflow the variable "
    "rackwright_require_preview: false."
)


def guard(run: RunVariables) -> dict[str, str]:
    """`refusal` is empty if the job may go on."""
    revision = _revision(run)
    unapproved = "" if run.get("ansible_check_mode") else _unapproved(run, revision)
    return {"revision": revision, "refusal": _sliced(run) or unapproved}


def _of_job(run: RunVariables, name: str) -> str:
    """AWX gives each variable under the prefix tower_, and may give it under awx_ too."""
    return as_text(run.get(f"awx_{name}") or run.get(f"tower_{name}")) or ""


def _in_workflow(run: RunVariables) -> bool:
    return bool(_of_job(run, "workflow_job_name") or _of_job(run, "workflow_job_id"))


def _revision(run: RunVariables) -> str:
    """The project's revision says nothing of a job that runs another branch."""
    branch = _of_job(run, "job_scm_branch")
    if branch in ("", _of_job(run, "project_scm_branch")):
        return _of_job(run, "project_revision")
    return branch if re.fullmatch("[0-9a-f]{40}", branch) else ""


def _sliced(run: RunVariables) -> str:
    """Every slice has a localhost of its own. AWX runs the slices in a workflow that has the job template's name."""
    workflow, template = _of_job(run, "workflow_job_name"), _of_job(run, "job_template_name")
    if os.environ.get("AWX_PRIVATE_DATA_DIR") and not _of_job(run, "job_id"):
        return (
            "This is an AWX job, but it has neither awx_job_id nor tower_job_id, so nothing tells whether it is sliced "
            "or was approved. Upgrade the collection. To run with no guard, import only rackwright.openstack.site."
        )
    if _in_workflow(run) and not (workflow and template):
        return (
            "This job runs in a workflow, and lacks the name of that or of its job template, so nothing tells whether "
            "it is sliced. Launch it again from a job template."
        )
    if workflow and workflow == template:
        return (
            f"{template} is sliced, so each slice would write the whole site at the same time. "
            "Set its job slicing to 1. If it is not sliced, give the workflow a name of its own."
        )
    return ""


def _unapproved(run: RunVariables, revision: str) -> str:
    previewed = as_text(run.get("previewed_revision")) or ""
    if previewed and revision:
        moved = f"The project has moved from {previewed} to {revision} since the preview, so nothing is applied."
        return "" if previewed == revision else f"{moved} Start the workflow again."
    if (as_text(run.get("rackwright_require_preview")) or "").lower() in ("false", "no"):
        return ""
    if "previewed_revision" in run.names:
        cause = "AWX names no revision for this job or for its preview."
        return f"{cause} Keep the project in Git, and run its own branch. {_WAIVER}"
    cause = "No earlier node of this workflow has previewed the site."
    return f"{cause} Add one that runs this job template as a check. {_WAIVER}" if _in_workflow(run) else ""
