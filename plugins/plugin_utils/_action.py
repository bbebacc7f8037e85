"""What our action plugins do on the controller: read files, and show warnings."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.common.yaml import yaml_load
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.codes import WARNING
from ..module_utils._core.errors import FileError, InputError, RackwrightError
from ..module_utils._core.files.limits import MAX_BYTES, too_large
from ..module_utils._core.files.transfer import Files, pack
from ..module_utils._core.findings import with_place
from ..module_utils._core.scheduler.settings import file_name, from_file, from_mapping
from ..module_utils._options import FILES, WATCHED
from ._arguments import options_of, plain, refuse_garbled
from ._hostvars import defused, evaluates_results
from ._journal import journal, run_folder
from ._progress import LOCAL, progress_file, read_progress, showing_progress

_FILE_OPTIONS = ("src", "definitions_src")
_READ_FROM_HOSTVARS = ("metadata_datapath_info", "one_time_host", "one_time_pool")
_WARNINGS_SHOWN = 20
_VAULT = b"$ANSIBLE_VAULT"


class FileAction(ActionBase):
    """Reads the files that a task names, and sends them along with the module of the same name."""

    _supports_async = True
    shows_warnings = False
    _progress_file = ""
    _has_decrypted = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        label = f"[{(task_vars or {}).get('inventory_hostname')}] {self._module_name}"
        try:
            refuse_garbled(self._task.args)
            with showing_progress(label, self._progress):
                result = self.perform(self.read_files(), task_vars)
        except RackwrightError as error:
            result = {"changed": False, "findings": [], **error.result, "failed": True, "msg": str(error)}
        if result.get("failed"):
            result.pop("invocation", None)  # it echoes a mistyped option, with any password in it
        if result.get("_ansible_no_log"):
            self._task.no_log = True  # early patch releases of ansible-core 2.16 overwrite that key with this
        if self.shows_warnings and not self._task.no_log:
            _show_warnings(result)
        return defused(result) if self._module_name in _READ_FROM_HOSTVARS and evaluates_results() else result

    def read_files(self) -> Files:
        given = {option: self._task.args.get(option) for option in _FILE_OPTIONS}
        return {option: self._read_all(option, names) for option, names in given.items() if names is not None}

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        in_background = bool(self._task.async_val) and not self._connection.has_native_async
        environment = self._task.environment
        if not in_background:
            self._progress_file = progress_file(self._connection)
            given = environment if isinstance(environment, list) else [environment]
            self._task.environment = [*given, {WATCHED: self._progress_file}]
        try:
            arguments = {**self._task.args, **self._scheduler(), FILES: pack(files), **self._token_dir()}
            result = dict(self._execute_module(module_args=arguments, task_vars=task_vars, wrap_async=in_background))
        finally:
            self._task.environment = environment
            if not in_background:
                self._remove_tmp_path(self._connection._shell.tmpdir)  # type: ignore[no-untyped-call]
        self._note(result, str((task_vars or {}).get("inventory_hostname")))
        if not self._task.diff:
            result.pop("diff", None)
        return result

    def _progress(self) -> str:
        is_told = self._progress_file and not self._task.no_log
        return read_progress(self._connection, self._progress_file) if is_told else ""

    def _note(self, result: Mapping[str, Any], host: str) -> None:
        """A task that only tries its module out is no part of what the run does."""
        book, task = journal(), self._task
        is_trial = task.check_mode and (not book.check_mode or task.changed_when in (False, [False]))
        if not is_trial:
            place = None if result.get("changed") and self._module_name in _cloud_modules() else host
            try:
                book.note_result(
                    self._module_name, place, result, is_hidden=bool(task.no_log), is_encrypted=self._has_decrypted
                )
            except RackwrightError as error:
                Display().warning(f"The run's report lacks what this task did. {error}")

    def _scheduler(self) -> dict[str, Any]:
        """A nova.conf holds passwords, so the module gets only the options that choose a host."""
        given = plain(self._task.args.get("scheduler"), "scheduler")
        if given in (None, ""):
            return {}
        if not isinstance(given, str):
            return {"scheduler": from_mapping(given)}
        return {"scheduler": from_file(given, self._read("scheduler", file_name(given)))}

    def _token_dir(self) -> dict[str, str]:
        is_local = self._connection.transport in LOCAL
        return {"_token_dir": run_folder()} if is_local and self._module_name in _cloud_modules() else {}

    @property
    def _module_name(self) -> str:
        return str(self._task.action).rpartition(".")[2]

    def _read_all(self, option: str, names: Any) -> list[tuple[str, bytes]]:
        names = names if isinstance(names, list) else [names]
        if not all(isinstance(name, str) and name for name in names):
            raise InputError(f"{option} holds something that is not a file name. Give one name, or a list of names.")
        return [(str(name), self._read(option, name)) for name in names]

    def _read(self, option: str, name: str) -> bytes:
        path = os.path.expanduser(name)
        if not os.path.isabs(path):
            # The working directory comes last: it serves the collection's own playbooks, given a name with -e.
            # Before ansible-core 2.19 the search path lacks the playbook's folder if the playbook is JSON.
            folders = [*self._task.get_search_path(), self._loader.get_basedir(), os.getcwd()]
            candidates = [os.path.join(folder, below, path) for folder in folders for below in ("files", "")]
            path = next(filter(os.path.exists, candidates), path)
        if not os.path.isfile(path):
            cause = "is not a regular file" if os.path.exists(path) else "does not exist on the controller"
            raise InputError(f"{option}: {name} {cause}. Give a file's path, absolute or from the playbook's folder.")
        return self.content_of(path, f"{option}: {name}")

    def content_of(self, path: str, name: str) -> bytes:
        content, was_encrypted = _opened(self._loader, path, name)
        self._has_decrypted |= was_encrypted
        return content


class ControllerAction(FileAction):
    """All its work is done here, because it needs no host."""

    _requires_connection = False
    _supports_async = False
    spec: type[Any]  # of its options


class CheckAction(ControllerAction):
    check: Callable[[Any, Files], dict[str, Any]]

    def perform(self, files: Files, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        options = options_of(self.spec, self._task.args)
        self.shows_warnings = options.fail_on_error
        return self.check(options, files)


def content_of(loader: Any, path: str, name: str) -> bytes:
    return _opened(loader, path, name)[0]


def _opened(loader: Any, path: str, name: str) -> tuple[bytes, bool]:
    """The content, and whether it was encrypted."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise too_large(name)
        envelope = content.removeprefix(codecs.BOM_UTF8).lstrip()
        # Decrypted in memory: the loader's public way leaves the plain text in a temporary file.
        return (bytes(loader._vault.decrypt(envelope)), True) if envelope.startswith(_VAULT) else (content, False)
    except OSError as error:
        raise FileError(name, f"cannot be read ({error.strerror}). Check its permissions.") from None
    except AnsibleError:
        raise FileError(name, "is encrypted, and cannot be opened. Give its vault password.") from None


def _cloud_modules() -> list[str]:
    runtime = Path(__file__).parents[2] / "meta/runtime.yml"
    return list(yaml_load(runtime.read_text())["action_groups"]["openstack"])


def _show_warnings(result: Mapping[str, Any]) -> None:
    warnings = [finding for finding in result.get("findings", ()) if finding["severity"] == WARNING]
    for finding in warnings[:_WARNINGS_SHOWN]:
        Display().warning(f"{with_place(finding)} [{finding['code']}]")
    if len(warnings) > _WARNINGS_SHOWN:
        Display().warning(f"{len(warnings) - _WARNINGS_SHOWN} more warnings are in the returned findings.")
