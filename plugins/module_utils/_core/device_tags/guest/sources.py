"""Where the document comes from. It holds passwords and keys, so nothing but its devices leaves this file."""

from __future__ import annotations

import json
import os
import re
import stat
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...codes import Code
from ...commands import output_of
from ...errors import InputError
from ...files.documents import read_documents
from ...files.limits import repeated_keys
from ...findings import listed
from ...spelling import closest, did_you_mean
from ...values import as_uuid, shown
from ..model import FW_CFG_NAME, Device
from ..parse import read_devices
from .inventory import read_disks
from .system import System

METADATA, CONFIG_DRIVE, FW_CFG = "metadata", "config_drive", "fw_cfg"
# The service comes first, because only it learns of a device that is attached later.
DEFAULT_SOURCES = (METADATA, CONFIG_DRIVE, FW_CFG)
MAX_MEBIBYTES = 4
_MOST = MAX_MEBIBYTES * 2**20
_SERVICE = "http://169.254.169.254"
_NAME = "meta_data.json"
_DOCUMENT = f"openstack/latest/{_NAME}"


def check_source(source: str) -> None:
    if "://" in source:
        _check_url(source)
    elif source not in DEFAULT_SOURCES and not (source.startswith("/") and source.isprintable()):
        advice = f"Give {', '.join(DEFAULT_SOURCES)}, a URL or an absolute path."
        hint = did_you_mean(closest(source, DEFAULT_SOURCES), advice)
        raise InputError(f"sources: {shown(source)} is no source. {hint}")


def url_of(source: str) -> str | None:
    if source != METADATA and "://" not in source:
        return None
    url = _SERVICE if source == METADATA else source
    return url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/{_DOCUMENT}"


def may_be_novas(source: str) -> bool:
    return source == CONFIG_DRIVE or url_of(source) is not None


def read_source(source: str, system: System, seconds: int) -> tuple[tuple[Device, ...], bool]:
    """The devices, and whether they are from Nova."""
    url = url_of(source)
    if url:
        from .web import download  # slow to load, and most boots can do without

        content = download(url, seconds, _MOST + 1)
    elif source == CONFIG_DRIVE:
        content = _from_config_drive(system)
    elif source == FW_CFG:
        content = _from_fw_cfg(system)
    else:
        content = _from_file(Path(source))
    data = _document_in(content)
    devices = tuple(_devices_in(data))
    # Only Nova writes this key. A volume's ID as a serial tells a list that was copied from Nova.
    looks_like_novas = "launch_index" in data or any(as_uuid(device.serial or "") for device in devices)
    return devices, looks_like_novas and may_be_novas(source)


def _check_url(url: str) -> None:
    """The message leaves the URL out: it may hold a password."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[@?#]|[^!-~]", url):
        raise InputError("sources: a URL cannot be used. Write http://HOST[:PORT][/PATH], with no user and no query.")


def _document_in(content: bytes) -> dict[str, Any]:
    if len(content) > _MOST:
        raise InputError(f"it is larger than the limit of {MAX_MEBIBYTES} MiB. Give one server's meta_data.json.")
    ((_, data),) = read_documents(_NAME, content)
    # Any other JSON must not pass for a server without tags.
    if not isinstance(data, dict) or not isinstance(data.get("devices"), list):
        raise InputError("it has no list named devices. Give a meta_data.json of the version 2016-06-30 or later.")
    return data


def _devices_in(data: dict[str, Any]) -> list[Device]:
    devices, findings = read_devices(data, _NAME)
    # An entry that is left out could be the one that makes another ambiguous.
    faults = [found.message for found in findings if found.code is not Code.REPEATED_TAG]
    if faults:
        raise InputError(faults[0] + (f" The document has {len(faults)} such faults." if faults[1:] else ""))
    for key, _ in (repeat for mapping in (data, *data["devices"]) for repeat in repeated_keys(mapping)):
        raise InputError(f"it gives the key {shown(key)} twice in one mapping. Keep one.")
    if re.search("[\ud800-\udfff]", json.dumps([device.as_dict() for device in devices], ensure_ascii=False)):
        raise InputError("a device holds half of a surrogate pair, which is not text. Correct its \\u escape.")
    return devices


def _from_file(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("it is not a regular file. Give the path of a meta_data.json.")
        with open(path, "rb") as file:
            return file.read(_MOST + 1)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror}). Check it, and run as root.") from None


def _from_fw_cfg(system: System) -> bytes:
    folder = system.path("/sys/firmware/qemu_fw_cfg")
    if not folder.exists():
        system.load_module("qemu_fw_cfg")
    if not os.path.exists(folder / "by_name" / FW_CFG_NAME):
        raise InputError(f"the firmware has no {FW_CFG_NAME}. Add it to the domain, and have the qemu_fw_cfg driver.")
    return _from_file(folder / "by_name" / FW_CFG_NAME / "raw")


def _from_config_drive(system: System) -> bytes:
    # A hybrid image shows its label on the disk and on a partition, and is still one drive.
    drives = {
        disk.name: node
        for disk in read_disks(system)
        for node in disk.nodes
        if node.properties.get("ID_FS_LABEL", "").lower() == "config-2"
        and node.properties.get("ID_FS_TYPE") in ("iso9660", "vfat")
    }
    if not drives:
        raise InputError("no iso9660 or vfat drive has the label config-2. Boot the server with a config drive.")
    if len(drives) > 1:
        raise InputError(f"{listed(list(drives))} all have the label config-2. Mount the right one, and name its file.")
    (drive,) = drives.values()
    if not system.is_live:
        raise InputError("a drive is mounted only if root is /. Mount it, and name its file.")
    device = f"/dev/{drive.name}"
    # A second mount with other options would be refused.
    mounted = output_of(["findmnt", "-nfo", "TARGET", "--source", device], "look for a mount", fine=[1]).rstrip("\n")
    if mounted:
        return _from_file(Path(mounted, _DOCUMENT))
    return _from_mount(device, drive.properties["ID_FS_TYPE"])


def _from_mount(device: str, kind: str) -> bytes:
    try:
        private = Path(tempfile.mkdtemp(prefix="config-drive-", dir="/run"))
    except OSError as error:
        raise InputError(f"{device} cannot be mounted ({error.strerror}). Run as root.") from None
    place = private / "drive"  # below a folder that only root may enter
    place.mkdir()
    try:
        output_of(["mount", "-t", kind, "-o", "ro,nosuid,nodev,noexec", device, str(place)], f"mount {device}")
        try:
            return _from_file(place / _DOCUMENT)
        finally:
            output_of(["umount", "--lazy", str(place)], f"unmount {device}")
    finally:
        if not place.is_mount():
            place.rmdir()
            private.rmdir()
