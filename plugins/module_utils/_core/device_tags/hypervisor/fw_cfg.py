"""Hand the document to a guest as a file of QEMU's firmware configuration, which QEMU reads when it starts."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from xml.sax.saxutils import quoteattr

from ...deployments import Deployment
from ...errors import InputError, RackwrightError
from ...files.limits import MAX_BYTES
from ...services.containers import Container, find_container
from ..model import FW_CFG_NAME, Device
from .parse.definition import Definition

# Edited as text, in libvirt's own spelling, so that all else in the definition stays as it is.
_OUR_ENTRY = re.compile(rf"^ *<entry name='{re.escape(FW_CFG_NAME)}'[^<>]*(/>|>[^<]*</entry>)\n", re.MULTILINE)
_EMPTIED = re.compile(r"^ *<sysinfo type='fwcfg'>\s*</sysinfo>\n", re.MULTILINE)


class QemuFiles:
    """A domain names a file as QEMU sees it, and Kolla runs QEMU in a container."""

    def __init__(self, deployment: Deployment | None) -> None:
        self._deployment = deployment

    def on_host(self, path: Path) -> Path:
        found = self._container.path_on_host(path) if self._container else path
        if found is None:
            raise InputError(
                f"The container nova_libvirt does not share {path.parent} with the host, so QEMU would not find its "
                "file for fw_cfg. Give a fw_cfg_dir below /var/lib/libvirt, or add it to nova_libvirt_extra_volumes.",
                key="fw_cfg_dir",
            )
        return found

    @cached_property
    def _container(self) -> Container | None:
        return find_container(["nova_libvirt"]) if self._deployment is Deployment.KOLLA else None


def file_name(uuid: str) -> str:
    return f"{uuid}.json"


def delivered_file(definition: Definition) -> str | None:
    """None without our entry. Empty for an entry that holds its content itself."""
    entry = definition.root.find(f"sysinfo[@type='fwcfg']/entry[@name='{FW_CFG_NAME}']")
    return None if entry is None else entry.get("file", "")


def with_file(xml: str, path: str | None) -> str:
    start, end, _ = _EMPTIED.sub("", _OUR_ENTRY.sub("", xml)).rpartition("</domain>")
    entry = f"<sysinfo type='fwcfg'><entry name='{FW_CFG_NAME}' file={quoteattr(path)}/></sysinfo>" if path else ""
    return start + entry + end


def content_for(uuid: str, devices: Sequence[Device]) -> dict[str, object]:
    return {"uuid": uuid, "devices": [device.as_dict() for device in devices]}


def read_content(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(MAX_BYTES))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise RackwrightError(f"Could not read {path}: {error.strerror}. Check fw_cfg_dir, and your rights.") from None
    except (ValueError, RecursionError):
        content = None
    return content if isinstance(content, dict) else {"damaged": True}
