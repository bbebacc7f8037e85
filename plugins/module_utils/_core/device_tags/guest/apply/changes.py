"""The only code that changes the guest."""

from __future__ import annotations

import os

from ....commands import CommandError
from ....errors import RackwrightError
from ....findings import as_dicts, listed
from ..host_files import write_file
from ..plan.roles import Plan
from ..plan.units import UNIT_FOLDER
from ..system import System


def carry_out(system: System, plan: Plan) -> None:
    """After a failure the next run does the rest, because each plan starts from what is there."""
    changed = False
    try:
        for change in plan.files:
            write_file(system, change)
            changed = True
        if any(change.name.startswith(UNIT_FOLDER) for change in plan.files):
            system.systemctl("daemon-reload")
        if system.runs_udev and plan.changes:
            changed = True
            system.reapply_rules(plan.to_reapply)
            _check_links(plan)
            _name_nics(system, plan)
    except RackwrightError as error:
        raise RackwrightError(str(error), {"changed": changed, "findings": as_dicts(plan.findings)}) from None


def _check_links(plan: Plan) -> None:
    """udev reports no fault of a rule."""
    astray = [link for link, node in plan.links.items() if os.path.realpath(link) != node and os.path.exists(node)]
    if astray:
        raise RackwrightError(
            f"udev did not lead {listed(astray)} to the right disk. "
            "Look for another rule that takes the link, with: udevadm test /sys/class/block/NAME"
        )


def _name_nics(system: System, plan: Plan) -> None:
    try:
        for step in plan.link_steps:
            system.change_link(step)
    except CommandError as error:
        advice = "A second name needs Linux 5.5 and iproute2 5.4. On an older guest, set nic_names to none."
        raise RackwrightError(f"{error} {advice}" if "altname" in step else str(error)) from None
