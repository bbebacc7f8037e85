"""Read options so that one pass finds every mistake."""

from __future__ import annotations

import os
import re
from typing import Any, Generic, TypeVar

from ...codes import Code
from ...deployments import Deployment, ForDeployment
from ...errors import InputError
from ...findings import Finding, fail_on_error
from ...options import Ignoring
from ...values import shown

Options = TypeVar("Options", covariant=True)

_LINK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,14}")


class OptionReader(Generic[Options]):
    """A getter notes an unusable value in `errors`, and goes on. So use nothing that it gave while there are any."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.errors: list[Finding] = []

    def require_usable(self, consequence: str = "") -> None:
        fail_on_error(self.errors, consequence)

    def refuse(self, option: str, text: str, *path: int) -> None:
        self.errors.append(Finding(Code.INVALID_FIELD, option, text, subject="datapath", path=path))

    def refuse_value(self, option: str, wanted: str) -> None:
        self.refuse(option, f"{option} is {shown(self.value(option))}. Give {wanted}.")

    def accepted(self, *options: str) -> bool:
        """A rule among options waits for each of them, so that one mistake is one finding."""
        return not any(error.key in options for error in self.errors)

    def value(self, option: str) -> Any:
        return getattr(self.options, option)

    def text(self, option: str) -> str:
        return (self.value(option) or "").strip()

    def matching(self, option: str, pattern: re.Pattern[str], wanted: str) -> str:
        if not pattern.fullmatch(self.text(option)):
            self.refuse_value(option, wanted)
        return self.text(option)

    def number(self, option: str, least: int, most: int) -> int:
        number: int = self.value(option)
        if not least <= number <= most:
            self.refuse(option, f"{option} is {number}. Give a number from {least} to {most}.")
        return number

    def link_name(self, option: str) -> str:
        if not _LINK_NAME.fullmatch(self.value(option)):
            self.refuse_value(option, "a name of up to 15 letters, digits, _, . and -")
        return str(self.value(option))

    def folder(self, option: str) -> str:
        path: str = self.value(option)
        if not os.path.isabs(path) or not path.isprintable():
            self.refuse_value(option, "an absolute path")
        return os.path.normpath(path)

    def deployment(self: OptionReader[ForDeployment]) -> Deployment | None:
        try:
            return self.options.deployed_by
        except InputError as error:
            self.refuse("deployment", str(error))
            return None

    def ignored(self: OptionReader[Ignoring]) -> frozenset[Code]:
        try:
            return self.options.ignored
        except InputError as error:
            self.refuse("ignore", str(error))
            return frozenset()
