"""The end of each run of the playbooks. It is a callback, because no task runs once all hosts have failed."""

from __future__ import annotations

import atexit
from collections.abc import Container, Mapping
from typing import Any

from ansible import constants
from ansible.plugins.callback import CallbackBase

from ..module_utils._core.reports.api import Failure, conclusion
from ._journal import journal

_OURS = "rackwright.openstack."
_FOR_PEOPLE = ("default", "ansible.builtin.default", "awx_display")
_BROKEN_OFF = "The run was interrupted, or Ansible has stopped it. What a task was changing just then is not listed."


class Summary(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NEEDS_ENABLED = False

    def v2_playbook_on_start(self, playbook: Any) -> None:
        atexit.register(self._broken_off)  # no callback hears of Ctrl-C, or of an error in a play's `hosts`
        journal().add("watched")

    def v2_runner_on_ok(self, result: Any) -> None:
        """Our own modules note their changes themselves, with all details."""
        task = _part(result, "task")
        role = task._role.get_name() if task._role else ""
        if role.startswith(_OURS) and not task.action.startswith(_OURS) and result.is_changed():
            host, removes = _part(result, "host").name, task.args.get("state") == "absent"
            journal().note_task(role.removeprefix(_OURS), host, str(task.name), removes=removes)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not ignore_errors:
            _note_failure(result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        if not _part(result, "task").ignore_unreachable:
            _note_failure(result)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        atexit.unregister(self._broken_off)
        self._conclude({*stats.failures, *stats.dark})

    def _broken_off(self) -> None:
        journal().note_failure(Failure("localhost", "ansible-playbook", _BROKEN_OFF))
        self._conclude(None)

    def _conclude(self, failed_hosts: Container[str] | None) -> None:
        review, last_line, complaint = conclusion(journal(), failed_hosts)
        journal().discard()  # the command line may name another playbook
        if complaint:
            self._display.warning(complaint)
        # With a callback that we do not know, standard output may be one document for a program.
        is_for_a_program = vars(constants)["DEFAULT_STDOUT_CALLBACK"] not in _FOR_PEOPLE
        self._display.display("\n".join([*review, last_line]), stderr=is_for_a_program)


def _note_failure(result: Any) -> None:
    task = _part(result, "task")
    message = _message(_part(result, "result"))
    journal().note_failure(Failure(_part(result, "host").name, str(task.name or task.action), message))


def _message(returned: Mapping[str, Any]) -> str:
    """What a callback gets is censored already, if the task has no_log."""
    items = [item for item in returned.get("results", ()) if isinstance(item, Mapping) and item.get("failed")]
    return "\n".join(map(_message, items)) or str(returned.get("msg") or returned.get("censored") or "It has failed.")


def _part(result: Any, name: str) -> Any:
    """Private before ansible-core 2.19."""
    return getattr(result, name if hasattr(type(result), name) else f"_{name}")
