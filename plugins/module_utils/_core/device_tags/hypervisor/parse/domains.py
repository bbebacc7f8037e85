"""Read the operator's list of domains, and the options that hold for all of them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ....errors import InputError
from ....fields import Fields, Vocabulary
from ....findings import Finding
from ....values import shown
from ..model import Settings, Wanted
from .entries import read_entries

_VOCABULARY = Vocabulary({"name": ("domain", "uuid"), "tags": (), "state": ()})


def read_wanted(data: Any, *, prune: bool) -> tuple[list[Wanted], list[Finding]]:
    if not isinstance(data, list) or not all(isinstance(stated, dict) for stated in data):
        raise InputError("domains is not a list of mappings. Give each domain as {name: NAME, tags: [...]}.")
    wanted, findings = [], []
    for position, stated in enumerate(data):
        fields = Fields(stated, _VOCABULARY)
        fields.findings += map(_VOCABULARY.unknown, fields.others)
        name, absent = fields.text("name"), fields.choice("state", ("present", "absent")) == "absent"
        tags = fields.stated.get("tags", [])
        entries, found = ([], []) if absent else read_entries(tags)
        if fields.stated.get("name", "") == "":
            fields.refuse("name", "it has no name. Give the domain's name or UUID.")
        if prune and not absent and tags == []:
            fields.refuse("tags", "prune is on and no tag is listed. To remove all on purpose, give state: absent.")
        findings += [one.about(name or f"domains[{position}]") for one in (*fields.findings, *found)]
        if name:
            wanted.append(Wanted(name, entries, absent))
    return wanted, findings


def parse_settings(uri: str, fw_cfg_dir: str, *, fw_cfg: bool | None, prune: bool, force: bool) -> Settings:
    folder = Path(fw_cfg_dir)
    # libvirt garbles these characters on QEMU's command line, and the domain would no longer start.
    if not (folder.is_absolute() and str(folder).isprintable()) or re.search("[,<>&'\"]", str(folder)):
        raise InputError(f"fw_cfg_dir is {shown(str(folder))}. Give an absolute path without quotes or any of , < > &")
    is_local = not re.match(r"[^/]*//[^/?]", uri)
    return Settings(prune, force, fw_cfg, folder, is_local)
