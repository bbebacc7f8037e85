"""What a file of the site says about one host, as variables of the area's role."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..findings import NOTHING_WRITTEN, codes_named, fail_on_error, silence
from ..values import as_boolean, words_in
from . import devices, tags
from .folder import DATAPATH, DOMAINS, ONE_TIME_USE, Folder, files_of
from .host_file import HostFile
from .metadata import DatapathFile, Rules
from .missed_files import lost_holds, misnamed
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
    variables: dict[str, Any] = {}
    for path in files_of(options["path"])[options["file"]]:
        file = HostFile(shelf.roots(path), shape)
        section = file.narrow_to(options["host"], options["groups"])
        check(file)  # only now is it known which groups come together
        blockers = [finding for finding in file.findings if finding.code.blocks_writes]
        fail_on_error(shelf.located(blockers, file.origins), NOTHING_WRITTEN)
        stated = convert(section.values())
        variables = {name: _joined(name, inherited.get(name), value) for name, value in stated.items()}
    _refuse_missed_files(options, shelf, {**inherited, **variables})
    return variables


def _refuse_missed_files(options: Mapping[str, Any], shelf: Shelf, variables: Mapping[str, Any]) -> None:
    folder, ignored = Folder(options["path"]), codes_named(options["ignore"])
    findings = list(misnamed(folder, options["file"]))
    if options["file"] == ONE_TIME_USE and not findings:
        held = [word for name in devices.HOLDS for word in words_in(variables.get(f"{ONE_TIME_USE}_{name}"))]
        findings += lost_holds(folder, shelf, held)
    fail_on_error(silence(findings, ignored), NOTHING_WRITTEN)
    folder.refuse_empty()


def _joined(name: str, inherited: Any, stated: Any) -> Any:
    """A hold of the inventory is never lifted by a file, and a mapping of options is only added to."""
    if name.removeprefix(f"{ONE_TIME_USE}_") in devices.HOLDS:
        held = words_in(inherited) if isinstance(inherited, str) else inherited or ()
        return list(dict.fromkeys([*held, *stated]))
    if name == f"{ONE_TIME_USE}_keep_holds" and as_boolean(inherited):
        return inherited
    if name == f"{DATAPATH}_options" and isinstance(inherited, dict):
        return {**inherited, **stated}
    return stated
