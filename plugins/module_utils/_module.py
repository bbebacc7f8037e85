"""Run an entry point of the core as an Ansible module. The one place where our exceptions become fail_json."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ansible.module_utils.basic import AnsibleModule

from ._core.errors import RackwrightError
from ._core.files.transfer import Files, unpack
from ._core.options import options_from
from ._core.plan import PROGRESS, Run
from ._options import FILES, WATCHED, Spec, spec_of

Options = TypeVar("Options")

_SECRET_NAME = re.compile(r"password|passcode|secret|token$|(^|_)key$")


def run_module(entry: Callable[[Options, Files, Run], dict[str, Any]], kind: type[Options], **rules: Any) -> None:
    """`rules` are those among the options, such as `mutually_exclusive`."""
    spec = {**spec_of(kind), FILES: {"type": "str", "no_log": True}}
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True, **rules)
    values = dict(module.params)
    _mask_only_secrets(module, spec)
    watched = os.environ.pop(WATCHED, "")
    try:
        concurrency = 1 if values.get("concurrency") is None else values["concurrency"]
        run = Run(module.check_mode, module._diff or bool(watched), concurrency)  # the run's report needs the diff
        with _telling_progress("" if module.no_log else watched):
            result = entry(options_from(kind, values), unpack(values[FILES]), run)
    except RackwrightError as error:
        failure = {"changed": False, "findings": [], **error.result, "msg": str(error)}
    else:
        module.exit_json(**result)
    module.fail_json(**failure)  # outside the handler, where Ansible would attach a traceback


@contextmanager
def _telling_progress(path: str) -> Iterator[None]:
    """The file is made only after a second, is never one that was there, and is readable without become."""
    ended = threading.Event()

    def tell() -> None:
        if ended.wait(1):
            return
        with suppress(OSError), open(path, "xb", buffering=0) as file:
            try:
                os.fchmod(file.fileno(), 0o644)
                while not ended.is_set():
                    # Of one length, so that no reader meets the end of a longer text.
                    os.pwrite(file.fileno(), PROGRESS.text().encode(errors="replace")[:1000].ljust(1000), 0)
                    ended.wait(0.5)
            finally:
                os.unlink(path)

    teller = threading.Thread(target=tell, daemon=True)
    if path:
        teller.start()
    try:
        yield
    finally:
        ended.set()
        if path:
            teller.join()


def _mask_only_secrets(module: AnsibleModule, spec: Spec) -> None:
    """Ansible stars out every no_log value wherever it occurs, so a user named admin would corrupt admin.small."""
    hidden = [
        name for option, rule in spec.items() if rule.get("no_log") for name in (option, *rule.get("aliases", ()))
    ]
    secrets = set(_secrets({name: module.params.pop(name, None) for name in hidden}))
    module.no_log_values.clear()
    module.no_log_values.update(secrets)


def _secrets(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _secrets(value)
        elif value and _SECRET_NAME.search(name.lower()):
            yield str(value)
