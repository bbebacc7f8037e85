"""The file on the controller from which a tool takes one host's [pci] settings."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...deployments import Deployment
from ...errors import InputError
from ...values import shown
from ..pci_config.files import content_of, is_missing, text_of
from ..pci_config.layout import NOVA_CONF
from ..pci_config.tools import EDPM_FILE
from .plan.host_vars import VARIABLE

_ENDINGS = ("", ".yml", ".yaml", ".json")  # Ansible takes the first that exists, and no other
_SETS_VARIABLE = re.compile(rf"""^[^#\n]*(?<!\w){VARIABLE}["']?\s*:""".encode(), re.MULTILINE)
_SETS_OPTION = re.compile(
    rb"""^[^#\n]*(?<!\w)(device_spec|report_in_placement(?=\W+(?i:false|no|off|0)\b))["']?\s*:""", re.MULTILINE
)


def locate(deployment: Deployment, folder: Path, host: str, on_host: str) -> tuple[Path, str | None]:
    """The file and its text, which is None if it is yet to be made."""
    if not re.fullmatch(r"\w[\w.:-]*", host):
        raise InputError(f"name is {shown(host)}, which is no host's name. Give the one in the tool's inventory.")
    if deployment is Deployment.KOLLA:
        path = folder / "nova" / host / "nova-compute.conf"  # the last that is merged
    elif deployment is Deployment.EDPM:
        path = _of_the_config_map(folder, EDPM_FILE if on_host == NOVA_CONF else os.path.basename(on_host))
    else:
        path = _host_vars(folder, host)
    if is_missing(str(path)) and not os.path.lexists(path):
        return path, None
    text = text_of(str(path))
    if text.lstrip("\ufeff").startswith("$ANSIBLE_VAULT"):
        raise InputError(
            f"{path} is encrypted, so it cannot be edited. Decrypt it for this run, or encrypt only its secrets."
        )
    return path, text


def refuse_linked(folder: Path, path: Path) -> None:
    """Hosts may share a file through links, and the others have not checked this list."""
    area, own = path.relative_to(folder).parts[:2]
    places = [place for place in (folder / area).glob("*") if place.name != own]
    target = os.path.realpath(path)
    for place in places:
        if target in map(os.path.realpath, (place, place / path.name, *place.glob("*"))):
            raise InputError(
                f"{path} and {place} are linked, so the list would reach a host that has not checked it. "
                "Give each host a file of its own."
            )


def _of_the_config_map(folder: Path, name: str) -> Path:
    if name != EDPM_FILE and is_missing(str(folder / name)):
        raise InputError(
            f"{folder / name} does not exist, and a new one would replace the other settings of {name} in the "
            f"ConfigMap. Put your file there, or leave the path out, so that {EDPM_FILE} is used."
        )
    return folder / name


def _host_vars(folder: Path, host: str) -> Path:
    names = [folder / "host_vars" / f"{host}{ending}" for ending in _ENDINGS]
    place = next(filter(os.path.exists, names), names[1])
    own = _variable_files(place) if place.is_dir() else [place] if place.exists() else []
    for path in sorted(folder.glob("user_*.yml")):
        if _SETS_VARIABLE.search(content_of(str(path))):
            raise InputError(
                f"{path} sets {VARIABLE}, and wins over every host's own variables. Move that into group_vars."
            )
        _refuse_own_option(path)
    for path in own:
        _refuse_own_option(path)
    if not place.is_dir():
        return place
    setting = [path for path in own if _SETS_VARIABLE.search(content_of(str(path)))]
    return setting[-1] if setting else place / "one_time_use.yml"


def _refuse_own_option(path: Path) -> None:
    content = content_of(str(path))
    block = re.search(rb"^nova_nova_conf_overrides\s*:.*(\n([ \t#\r].*)?(?=\n|\Z))*", content, re.MULTILINE)
    if block and (option := _SETS_OPTION.search(block[0])):
        raise InputError(
            f"{path} sets {option[1].decode()} in nova_nova_conf_overrides, which wins over {VARIABLE}. "
            "Remove it there, and have all entries in the list that you give here."
        )


def _variable_files(folder: Path) -> list[Path]:
    """In the order in which Ansible reads them."""
    found = []
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and not path.name.endswith("~") and path.suffix in _ENDINGS:
            found += _variable_files(path) if path.is_dir() else [path]
    return found
