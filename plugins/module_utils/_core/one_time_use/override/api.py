"""The door to a deployment tool's override of Nova's [pci] settings: the module nova_pci_override."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...codes import Code
from ...deployments import Deployment, ForDeployment
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts
from ...options import Entries, Ignoring, option
from ...plan import Run
from ..model.pool import Checked, unpack_checked, unpack_pool
from ..pci_config.layout import NOVA_CONF
from ..pci_config.parse.settings import SPEC, given_entries
from ..pci_config.tools import TOOLS, Tool
from .apply import editing_in, save
from .check import refuse_namesakes, shared_findings
from .files import locate, refuse_linked
from .plan import host_vars, ini_file


@dataclass(frozen=True)
class OverrideOptions(Ignoring, ForDeployment):
    device_spec: Any = option(required=True)
    checked: str = option("", required=True)
    name: str = option("", required=True)
    one_time_use: bool = False
    override_dir: str | None = option(type="path")
    path: str = NOVA_CONF
    peers: Entries = ()
    pool: str | None = None
    force: bool = False


def write_override(options: OverrideOptions, files: Files, run: Run) -> dict[str, Any]:
    deployment = options.deployed_by
    if deployment is None or deployment not in TOOLS:
        owners = ", ".join(one.value for one in TOOLS)
        raise InputError(f"Only these have an override: {owners}. Set deployment to one, or use nova_pci_config alone.")
    tool, checked = TOOLS[deployment], unpack_checked(options.checked)
    wanted = given_entries(options.device_spec, tag_all=options.one_time_use)[0]
    if (checked.deployment, checked.wanted) != (deployment.value, [entry.line() for entry in wanted]):
        raise InputError(
            f"The host has not passed this {SPEC}, so nothing was written. Give it to nova_pci_config first."
        )
    # Once it has been on, Nova does not start without it.
    reporting = checked.reports or any(entry.one_time_use for entry in wanted)
    folder = _folder(options.override_dir, tool)
    peers = list(_peers(options, deployment, folder))
    with editing_in(folder, tool), Notes(options.ignored) as notes:
        path, old = locate(deployment, folder, options.name, options.path)
        if deployment is Deployment.OPENSTACK_ANSIBLE:
            edit = host_vars.edited(str(path), old or "", wanted, reporting=reporting)
        else:
            edit = ini_file.edited(
                str(path), old or "", wanted, reporting=reporting, is_template=deployment is Deployment.KOLLA
            )
        is_changed = edit.text != (old or "")
        if deployment is Deployment.EDPM:
            pool = None if options.pool is None else unpack_pool(options.pool)
            notes.add_or_stop(shared_findings(str(path), old or "", wanted, checked, peers, pool, force=options.force))
        else:
            refuse_namesakes(options.name, checked, peers)
            if is_changed:
                refuse_linked(folder, path)
        if is_changed:
            save(path, old, edit.text, check_mode=run.check_mode)
    command = tool.deploy.format(host=shlex.quote(options.name), file=shlex.quote(str(path)))
    if not checked.is_deployed:
        text = (
            f"The devices that {path} newly marks are not protected until {tool.title} has deployed it. "
            f"Run: {command}. Then run this again. If this error stays, another setting of the tool wins."
        )
        notes.add([Finding(Code.NOT_DEPLOYED, SPEC, text, subject=options.name)])
    result = {
        "changed": is_changed,
        "changes": [{"name": str(path), "action": "create" if old is None else "update"}] if is_changed else [],
        "file": str(path),
        "deploy_command": command,
        "findings": as_dicts(notes.findings),
    }
    if run.diff and is_changed:
        result["diff"] = [
            {"before_header": str(path), "after_header": str(path), "before": edit.before, "after": edit.after}
        ]
    return result


def _peers(options: OverrideOptions, deployment: Deployment, folder: Path) -> Iterator[Checked]:
    """The hosts that would write the same file, however they spell its folder."""
    for peer in options.peers:
        if deployment is Deployment.EDPM or peer.get("name") == options.name:
            checked = unpack_checked(str(peer.get("checked")))
            stated = str(peer.get("override_dir") or TOOLS[deployment].override_dir or folder)
            theirs = os.path.realpath(os.path.expanduser(os.path.expandvars(stated)))
            if (checked.deployment, theirs) == (deployment.value, os.path.realpath(folder)):
                yield checked


def _folder(stated: str | None, tool: Tool) -> Path:
    folder = stated or tool.override_dir
    if not folder:
        raise InputError(
            f"{tool.title} has no folder of overrides. Set override_dir, or one_time_use_override_dir, to the folder "
            "in which you keep the files of the ConfigMap nova-extra-config."
        )
    if not Path(folder).is_absolute():
        raise InputError(f"override_dir is {folder!r}, which depends on the working folder. Give a full path.")
    return Path(folder)
