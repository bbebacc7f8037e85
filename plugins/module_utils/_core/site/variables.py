"""What a file of the site says about one host, as variables of the area's role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..findings import NOTHING_WRITTEN, fail_on_error
from . import devices, tags
from .folder import DATAPATH, DOMAINS, ONE_TIME_USE, files_of
from .host_file import HostFile
from .metadata import DatapathFile, Rules
from .reading import Reader, Shelf

HOST_KINDS = (ONE_TIME_USE, DATAPATH, DOMAINS)


def variables_of(options: Mapping[str, Any], reader: Reader, datapath_spec: Rules) -> dict[str, Any]:
    datapath, shelf = DatapathFile(datapath_spec), Shelf(reader)
    inherited = options["inherited"] if isinstance(options["inherited"], dict) else {}
    shape, check, convert = {
        ONE_TIME_USE: (devices.SHAPE, devices.check_devices, devices.device_variables),
        DATAPATH: (datapath.shape, datapath.check, datapath.variables),
        DOMAINS: (tags.SHAPE, tags.check_domains, tags.domain_variables),
    }[options["file"]]
    for path in files_of(options["path"])[options["file"]]:
        file = HostFile(shelf.roots(path), shape)
        section = file.narrow_to(options["host"], options["groups"])
        check(file)  # only now is it known which groups come together
        blockers = [finding for finding in file.findings if finding.code.blocks_writes]
        fail_on_error(shelf.located(blockers, file.origins), NOTHING_WRITTEN)
        variables = convert(section.values())
        return {name: _joined(name, inherited.get(name), value) for name, value in variables.items()}
    return {}


def _joined(name: str, inherited: Any, stated: Any) -> Any:
    """A hold of the inventory is never lifted by a file, and a mapping of options is only added to."""
    if name.removeprefix(f"{ONE_TIME_USE}_") in devices.HOLDS:
        held = re.findall(r"[^,\s]+", inherited) if isinstance(inherited, str) else inherited or ()
        return list(dict.fromkeys([*held, *stated]))
    if name == f"{DATAPATH}_options" and isinstance(inherited, dict):
        return {**inherited, **stated}
    return stated
