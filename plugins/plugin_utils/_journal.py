"""The journal of this run of ansible-playbook."""

from __future__ import annotations

from pathlib import Path

from ansible import constants, context

from ..module_utils._core.reports.journal import Journal


def run_folder() -> str:
    """Only its user can read it, and Ansible removes it at the end."""
    return str(vars(constants)["DEFAULT_LOCAL_TMP"])


def journal() -> Journal:
    return Journal(Path(run_folder(), "rackwright-journal"), check_mode=bool(context.CLIARGS.get("check")))
