"""Whether an AWX job may apply a site: not as a slice, and only in the revision that was previewed."""

from __future__ import annotations

import os
import re

from ..awx_jobs import AwxJob
from ..values import as_text
from .run_variables import RunVariables

_WAIVER = (
    "Nothing is applied. To apply whatever the project holds, give the workflow the variable "
    "rackwright_require_preview: false."
)


def guard(run: RunVariables) -> dict[str, str]:
    """`refusal` is empty if the job may go on."""
    job = AwxJob(run.get)
    revision = _revision(job)
    unapproved = "" if run.get("ansible_check_mode") else _unapproved(run, job, revision)
    return {"revision": revision, "refusal": _sliced(job) or unapproved}


def _revision(job: AwxJob) -> str:
    """The project's revision says nothing of a job that runs another branch."""
    branch = job["job_scm_branch"]
    if branch in ("", job["project_scm_branch"]):
        return job["project_revision"]
    return branch if re.fullmatch("[0-9a-f]{40}", branch) else ""


def _sliced(job: AwxJob) -> str:
    """Every slice has a localhost of its own."""
    workflow, template = job["workflow_job_name"], job["job_template_name"]
    if os.environ.get("AWX_PRIVATE_DATA_DIR") and not job["job_id"]:
        return (
            "This is an AWX job, but it has neither awx_job_id nor tower_job_id, so nothing tells whether it is sliced "
            "or was approved. Upgrade the collection. To run with no guard, import only rackwright.openstack.site."
        )
    if job.in_workflow and not (workflow and template):
        return (
            "This job runs in a workflow, and lacks the name of that or of its job template, so nothing tells whether "
            "it is sliced. Launch it again from a job template."
        )
    if job.is_slice:
        return (
            f"{template} is sliced, so each slice would write the whole site at the same time. "
            "Set its job slicing to 1. If it is not sliced, give the workflow a name of its own."
        )
    return ""


def _unapproved(run: RunVariables, job: AwxJob, revision: str) -> str:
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
    return f"{cause} Add one that runs this job template as a check. {_WAIVER}" if job.in_workflow else ""
