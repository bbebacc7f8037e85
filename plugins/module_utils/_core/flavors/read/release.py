"""The cloud's release, for the modules of flavors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...cloud import Cloud
from ...codes import Code
from ...errors import CloudError, RackwrightError
from ...findings import Finding
from ...releases import ForRelease, Target
from ...services.detection import nova_target


def target_even_without_nova(cloud: Cloud, options: ForRelease) -> Target:
    """For a task whose own work is in Placement or Glance."""
    try:
        return nova_target(cloud, options.stated_release)
    except CloudError as error:
        target = options.offline_target
        text = f"Nova did not show its release, so it is {target.source} to be {target.label}. {error}"
        warning = Finding(Code.UNKNOWN_RELEASE, "release", text, subject="cloud", lenient=True)
        return target._replace(findings=(warning,))


@contextmanager
def naming(target: Target) -> Iterator[None]:
    """A failure, too, returns the release."""
    try:
        yield
    except RackwrightError as error:
        error.result = {**target.as_result(), **error.result}
        raise
