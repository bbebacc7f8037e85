"""Where Nova's files are on a host, in which order it reads them, and how it is restarted."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ...deployments import Deployment
from ...errors import InputError
from .orders import Order, Start, reading_orders
from .tools import EDPM_PATTERN, TOOLS

NOVA_CONF = "/etc/nova/nova.conf"

_UNITS = ("openstack-nova-compute", "nova-compute")  # RDO's, then that of Debian, Ubuntu and OpenStack-Ansible
_UNIT_FOLDERS = ("etc/systemd/system", "run/systemd/system", "usr/lib/systemd/system", "lib/systemd/system")
_INIT_SCRIPT = "/etc/init.d/nova-compute systemd-start"
_INIT_SETTINGS = ("etc/default/openstack", "etc/default/nova-compute")


class Layout(NamedTuple):
    path: str  # the file with our entries
    orders: Sequence[Order]
    unit: str | None = None
    owner: Deployment | None = None  # the tool that writes the file

    @property
    def restart_command(self) -> list[str]:
        return ["systemctl", "restart", self.unit] if self.unit else []

    def may_lack(self, name: str) -> bool:
        """EDPM gets a file of our own, which is not there before the first deploy."""
        return self.owner is Deployment.EDPM and name == self.path


def layout_of(deployment: Deployment | None, path: str, config_files: Sequence[str] | None, root: str) -> Layout:
    """The default of `path` counts as not given, unless `config_files` names it too."""
    if deployment is None:
        return Layout(path, reading_orders(path, config_files))
    tool = TOOLS.get(deployment)
    if path == NOVA_CONF and path not in (config_files or ()):
        homes = [os.path.join(root, home) for home in (tool.homes if tool else ["etc/nova"])]
        path = os.path.join(next(filter(os.path.isdir, homes), homes[0]), tool.file if tool else "nova.conf")
    if tool and deployment is Deployment.EDPM:
        return Layout(path, _edpm_orders(path, config_files), tool.unit, deployment)
    if tool and deployment is Deployment.KOLLA:
        # The container gets this one file.
        return Layout(path, reading_orders(path, config_files or [path]), tool.unit, deployment)
    unit, start = _service(Path(root))
    is_at_home = os.path.realpath(path).startswith(os.path.realpath(os.path.join(root, "etc/nova")) + os.sep)
    orders = reading_orders(path, config_files, start if is_at_home else None)
    return Layout(path, orders, tool.unit, deployment) if tool else Layout(path, orders, unit)


def _edpm_orders(path: str, config_files: Sequence[str] | None) -> list[Order]:
    folder, name = os.path.split(path)
    if not fnmatchcase(name, EDPM_PATTERN):
        raise InputError(f"EDPM gives Nova only the files named {EDPM_PATTERN}, and not {path}. Give another path.")
    if config_files:
        return reading_orders(path, config_files)
    files = glob.glob(os.path.join(glob.escape(folder), EDPM_PATTERN))
    if not files:
        raise InputError(
            f"{folder} shows no file named {EDPM_PATTERN}, so EDPM has not deployed Nova there. "
            "Check deployment, use become, or give the path of a file in Nova's folder."
        )
    return [Order(tuple(sorted({*files, path})))]


def _service(root: Path) -> tuple[str | None, Start | None]:
    """The unit, and how it starts Nova. That is None unless it is as the packages have it."""
    for unit in _UNITS:
        files = [path for folder in _UNIT_FOLDERS if os.path.isfile(path := root / folder / f"{unit}.service")]
        if not files:
            continue
        drop_ins = [path for folder in _UNIT_FOLDERS for path in (root / folder).glob(f"{unit}.service.d/*.conf")]
        try:
            commands = re.findall(r"^\s*ExecStart\s*=(.*)", "\n".join(map(_text, [files[0], *drop_ins])), re.MULTILINE)
            settings = "\n".join(_text(root / name) for name in _INIT_SETTINGS if (root / name).exists())
        except OSError:
            return unit, None
        command = commands[0].strip() if len(commands) == 1 else ""
        if command == _INIT_SCRIPT and not re.search(r"^[^#\n]*(DAEMON|CONFIG)", settings, re.MULTILINE):
            return unit, Start.WITH_FILES
        return unit, Start.PLAIN if re.fullmatch(r"/\S+/nova-compute", command) else None
    return None, None


def _text(path: Path) -> str:
    return path.read_text(errors="replace")
