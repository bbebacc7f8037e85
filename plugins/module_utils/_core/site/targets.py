"""Which cloud and which release a check is about."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..cloud import Cloud, Logins
from ..codes import Code
from ..errors import InputError
from ..files.transfer import Files
from ..findings import Finding, as_dicts, finding_from, silence
from ..options import BareMetalConnection, Entries, Ignoring, option
from ..plan import Run
from ..releases import ForRelease, Target, release_named
from ..services.detection import ironic_target, nova_target

NOVA, IRONIC = "nova", "ironic"


@dataclass(frozen=True)
class ReleaseInfoOptions(ForRelease, Ignoring, BareMetalConnection):
    service: str = option(NOVA, choices=[NOVA, IRONIC])


def release_info(options: ReleaseInfoOptions, files: Files, run: Run) -> dict[str, Any]:
    stated, ignored, logins = options.stated_release, options.ignored, Logins(options)
    cloud, detect = (logins.main, nova_target) if options.service == NOVA else (logins.baremetal, ironic_target)
    target = detect(cloud, stated)
    return detected(options.service, cloud, target, silence(target.findings, ignored, writing=True))


def detected(service: str, cloud: Cloud, target: Target, findings: list[Finding]) -> dict[str, Any]:
    """A module's result, for `read_detected`."""
    return {
        "changed": False,
        "of_ironic": service == IRONIC,  # not the name, which Ansible would mask if it were also a password
        "releases": [release.number for release in target.releases],
        **about({service: target}, names_of(cloud)),
        "findings": as_dicts(findings),
    }


def names_of(cloud: Cloud) -> dict[str, str]:
    return {key: name for key, name in (("cloud", cloud.name), ("region", cloud.region)) if name}


def about(targets: Mapping[str, Target], names: Mapping[str, str]) -> dict[str, Any]:
    """The return values that say so. Ironic's release is named on its own where it is not Nova's."""
    first = targets.get(NOVA) or targets.get(IRONIC)
    release = first.as_result() if first else {}
    label = targets[IRONIC].label if IRONIC in targets else None
    differing = {"ironic_release": label} if label not in (None, release.get("release")) else {}
    return {**release, "about": {**names, **release, **differing}}


class Detected(NamedTuple):
    targets: dict[str, Target]
    names: dict[str, str]
    findings: list[Finding]


def read_detected(results: Entries) -> Detected:
    """From registered results of release_info, of which some may have been skipped or have failed."""
    found = Detected({}, {}, [])
    for result in (result for result in results if result and not result.get("skipped")):
        if "releases" in result:
            releases = tuple(filter(None, map(release_named, result["releases"])))
            found.targets[IRONIC if result["of_ironic"] else NOVA] = Target(releases, result["release_source"])
            found.names.update({**{key: result["about"].get(key) for key in ("cloud", "region")}, **found.names})
            found.findings.extend(map(finding_from, result["findings"]))
        elif "msg" in result:
            is_optional = bool(result.get("optional"))
            text = "Its release was not checked before the first write. " * is_optional + str(result["msg"])
            found.findings.append(Finding(Code.UNKNOWN_RELEASE, None, text, subject="cloud", lenient=is_optional))
        else:
            raise InputError("detected holds something else than results of release_info. Register those.", "detected")
    names = {key: name for key, name in found.names.items() if name}
    return Detected(found.targets, names, list(dict.fromkeys(found.findings)))
