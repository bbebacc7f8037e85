"""Everything that we raise on purpose. The message names the thing, the cause and the fix."""

from __future__ import annotations

from typing import Any


class RackwrightError(Exception):
    """`result` holds what a task still returns although it fails, such as findings and finished changes."""

    def __init__(self, message: str, result: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.result = result or {}


class InputError(RackwrightError):
    """An option or a file cannot be used. `key` is the option or field to correct."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class FileError(InputError):
    """`text` goes on from the name of the source, as "is empty" does. With a line it is a sentence of its own."""

    def __init__(self, source: str, text: str, line: int | None = None, column: int | None = None) -> None:
        at_column = f"column {column}: " if column else ""
        super().__init__(
            f"{source}, line {line}{', ' if column else ': '}{at_column}{text}" if line else f"{source} {text}"
        )
        self.source, self.line = source, line
        self.reason = f"{at_column}{text}" if line else f"it {text}"


class RecordError(RackwrightError):
    """What a run has stored cannot be read or written."""


class MissingLibraryError(RackwrightError):
    def __init__(self, package: str, python: str) -> None:
        super().__init__(f"The Python package {package} is missing. Install it with: {python} -m pip install {package}")


class CloudError(RackwrightError):
    """A request failed. `status` is None when no answer came. `code` is Placement's name for the fault."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.follows_doubt = False  # an earlier attempt at the same write may have had its effect
        self.retry_after: float | None = None  # seconds

    @property
    def was_refused(self) -> bool:
        """The request surely had no effect. After any other failure it may have had one."""
        return self.status is not None and 400 <= self.status < 500 and not self.follows_doubt


class UnsentError(CloudError):
    """A request could not be made, because the login or the search for its endpoint has failed for good."""

    @property
    def was_refused(self) -> bool:
        return not self.follows_doubt
