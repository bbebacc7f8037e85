"""What every check returns, and how findings are silenced."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .codes import ERROR, WARNING, Code
from .errors import FileError, InputError, RackwrightError
from .spelling import closest, did_you_mean
from .values import words_in

SHOWN_IN_A_MESSAGE = 50
NOTHING_WRITTEN = ", so nothing was written"


class Finding(NamedTuple):
    """Rules leave the subject open, so that one verdict can serve every flavor that has the same specs."""

    code: Code
    key: str | None
    text: str
    suggestion: str | None = None
    subject: str = ""
    lenient: bool = False
    file: str | None = None
    line: int | None = None
    path: tuple[str | int, ...] = ()  # the fields and positions from the subject's entry to the part that is meant

    @property
    def severity(self) -> str:
        return WARNING if self.lenient else self.code.severity

    @property
    def blocks_writes(self) -> bool:
        """As a warning, such as under force, it blocks nothing and can be silenced."""
        return self.code.blocks_writes and not self.lenient

    @property
    def message(self) -> str:
        return f"{self.subject}: {self.text}"

    def about(self, subject: str) -> Finding:
        return self._replace(subject=subject)

    def within(self, *steps: str | int) -> Finding:
        """For a finding of a part, such as the second of `steps`, that is reported for the whole entry."""
        return self._replace(path=(*steps, *self.path))

    def as_dict(self) -> dict[str, Any]:
        return {
            "severity": self.severity,
            "code": self.code.label,
            "subject": self.subject,
            "key": self.key,
            "message": self.message,
            "suggestion": self.suggestion,
            **({"file": self.file} if self.file else {}),
            **({"line": self.line} if self.line else {}),
        }


def finding_of(error: InputError, code: Code, subject: str = "") -> Finding:
    """For a check that goes on after a part has proved unusable."""
    if isinstance(error, FileError):
        return Finding(code, error.key, error.reason, subject=error.source, file=error.source, line=error.line)
    return Finding(code, error.key, str(error), subject=subject)


def finding_from(returned: Mapping[str, Any]) -> Finding:
    """The inverse of as_dict, for what one task hands to the next."""
    (code,), subject = codes_named([returned["code"]]), returned["subject"]
    text, is_lenient = returned["message"].removeprefix(f"{subject}: "), returned["severity"] != code.severity
    place = returned.get("file"), returned.get("line")
    return Finding(code, returned.get("key"), text, returned.get("suggestion"), subject, is_lenient, *place)


def with_place(finding: Mapping[str, Any]) -> str:
    """The message of a returned finding, and where it is, as editors take it."""
    place = ":".join(str(finding[part]) for part in ("file", "line") if part in finding)
    return f"{finding['message']} ({place})" if place else str(finding["message"])


def codes_named(labels: Iterable[str]) -> frozenset[Code]:
    """An entry may be blank, or hold several codes between commas or lines, as an AWX survey gives them."""
    known = {code.label: code for code in Code}
    codes = set()
    for label in words_in(list(labels)):
        if label not in known:
            hint = did_you_mean(closest(label, known), "The codes are listed in docs/reference/findings.md.")
            raise InputError(f"ignore: {label!r} is not a finding code. {hint}")
        codes.add(known[label])
    return frozenset(codes)


def silence(findings: Iterable[Finding], ignored: frozenset[Code], *, writing: bool = False) -> list[Finding]:
    kept = (found for found in findings if found.code not in ignored or (writing and found.blocks_writes))
    return list(dict.fromkeys(kept))


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == ERROR]


def as_dicts(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [finding.as_dict() for finding in findings]


def fail_on_error(findings: Sequence[Finding], consequence: str = "", result: Mapping[str, Any] | None = None) -> None:
    if errors := errors_in(findings):
        raise RackwrightError(_told(errors, consequence), {**(result or {}), "findings": as_dicts(findings)})


def _told(errors: Sequence[Finding], consequence: str) -> str:
    lines = [f"Found {counted(len(errors), 'error')}{consequence}:"]
    lines += [with_place(error.as_dict()) for error in errors[:SHOWN_IN_A_MESSAGE]]
    if len(errors) > SHOWN_IN_A_MESSAGE:
        lines.append(f"... and {len(errors) - SHOWN_IN_A_MESSAGE} more in the returned findings.")
    return "\n".join(lines)


class Notes:
    """What a task that writes has found so far, less what is silenced. A failure in its `with` block returns them."""

    def __init__(self, ignored: frozenset[Code]) -> None:
        self._ignored = ignored
        self.findings: list[Finding] = []

    def __enter__(self) -> Notes:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, RackwrightError):
            error.result = {"findings": as_dicts(self.findings), **error.result}

    def add(self, findings: Iterable[Finding]) -> None:
        self.findings = silence([*self.findings, *findings], self._ignored, writing=True)

    def add_or_stop(self, findings: Iterable[Finding]) -> None:
        """Add them, and stop before the first write if one of them is an error. What came by `add` stops nothing."""
        new = silence(findings, self._ignored, writing=True)
        self.add(new)
        if errors := errors_in(new):
            raise RackwrightError(_told(errors, NOTHING_WRITTEN), {"findings": as_dicts(self.findings)})


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
