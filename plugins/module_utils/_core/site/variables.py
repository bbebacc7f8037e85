"""What a file of the site says about one host, as variables of the area's role."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..datapath import api as datapath
from ..device_tags import api as device_tags
from ..findings import NOTHING_WRITTEN, codes_named, fail_on_error, silence
from ..host_file import HostFile, HostFileKind
from ..one_time_use import api as one_time_use
from ..values import as_boolean, words_in
from .folder import DATAPATH, DOMAINS, ONE_TIME_USE, Folder, files_of
from .missed_files import lost_holds, misnamed
from .reading import Reader, SiteFiles

HOST_KINDS: dict[str, HostFileKind[Any]] = {
    ONE_TIME_USE: one_time_use.SITE_FILE,
    DATAPATH: datapath.SITE_FILE,
    DOMAINS: device_tags.SITE_FILE,
}


def variables_of(options: Mapping[str, Any], reader: Reader) -> dict[str, Any]:
    site_files = SiteFiles(reader)
    inherited = options["inherited"] if isinstance(options["inherited"], dict) else {}
    area = HOST_KINDS[options["file"]]
    variables: dict[str, Any] = {}
    for path in files_of(options["path"])[options["file"]]:
        file = HostFile(site_files.roots(path), area.shape)
        section = file.narrow_to(options["host"], options["groups"])
        area.check(file)  # only now is it known which groups come together
        blockers = [finding for finding in file.findings if finding.code.blocks_writes]
        fail_on_error(site_files.located(blockers, file.origins), NOTHING_WRITTEN)
        stated = area.variables(section.values())
        variables = {name: _joined(name, inherited.get(name), value) for name, value in stated.items()}
    _refuse_missed_files(options, site_files, {**inherited, **variables})
    return variables


def _refuse_missed_files(options: Mapping[str, Any], site_files: SiteFiles, variables: Mapping[str, Any]) -> None:
    folder, ignored = Folder(options["path"]), codes_named(options["ignore"])
    findings = list(misnamed(folder, options["file"]))
    if options["file"] == ONE_TIME_USE and not findings:
        held = [word for name in one_time_use.HOLDS for word in words_in(variables.get(f"{ONE_TIME_USE}_{name}"))]
        findings += lost_holds(folder, site_files, held)
    fail_on_error(silence(findings, ignored), NOTHING_WRITTEN)
    folder.refuse_empty()


def _joined(name: str, inherited: Any, stated: Any) -> Any:
    """A hold of the inventory is never lifted by a file, and a mapping of options is only added to."""
    if name.removeprefix(f"{ONE_TIME_USE}_") in one_time_use.HOLDS:
        held = words_in(inherited) if isinstance(inherited, str) else inherited or ()
        return list(dict.fromkeys([*held, *stated]))
    if name == f"{ONE_TIME_USE}_keep_holds" and as_boolean(inherited):
        return inherited
    if name == f"{DATAPATH}_options" and isinstance(inherited, dict):
        return {**inherited, **stated}
    return stated
