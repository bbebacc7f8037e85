"""What the tests of device roles run inside the guest."""

import json
import os
import subprocess
import time
from pathlib import Path

from tests.support import core

from . import require_guest

LINKS = Path("/dev/disk/by-role")
FACTS = Path("/etc/ansible/facts.d/device_roles.fact")


def name_devices(given, check_mode):
    """What the module does, with the program that is installed."""
    require_guest()
    program = Path("/usr/local/sbin/guest-device-roles")
    files = {"program": [(program.name, program.read_bytes().partition(b"\n")[2] if program.exists() else b"")]}
    api = core("device_tags.guest.api")
    try:
        return api.name_devices(
            core("options").options_from(api.GuestOptions, given), files, core("plan").Run(check_mode, True)
        )
    except core("errors").RackwrightError as error:
        return {**error.result, "failed": True, "msg": str(error)}


def contents():
    """The first line of whatever each link leads to."""
    found = {}
    for link in LINKS.glob("*"):
        with open(link, "rb") as disk:
            found[link.name] = disk.read(64).partition(b"\n")[0].decode()
    return found


def facts():
    return json.loads(FACTS.read_text())


def nics():
    """The names of each link by its main name, and whether it is up."""
    links = json.loads(subprocess.run(["ip", "-json", "link"], capture_output=True, check=True).stdout)
    return {
        link["ifname"]: {
            "mac": link.get("permaddr", link["address"]),
            "names": [name for name in link.get("altnames", ()) if name.startswith("role-")],
            "up": "UP" in link["flags"],
        }
        for link in links
    }


def tagged(udev_tag):
    """The kernel's names of the devices that bear it now."""
    bearers = []
    for folder in (*Path("/sys/class/block").iterdir(), *Path("/sys/class/net").glob("*/")):
        is_block = (folder / "dev").exists()
        record = "b" + (folder / "dev").read_text() if is_block else "n" + (folder / "ifindex").read_text()
        path = Path("/run/udev/data", record.strip())
        if path.exists() and f"Q:{udev_tag}" in path.read_text().splitlines():
            bearers.append(folder.name)
    return sorted(bearers)


def await_disks(serial, number):
    """Until so many virtio disks show the serial, and udev has done with them."""
    _await(lambda: sum(_serial(path) == serial for path in Path("/sys/block").glob("vd*/serial")) == number)
    subprocess.run(["udevadm", "settle"], check=True)


def await_role(name):
    """Until a run that systemd started has found its disk and its NIC, and has ended. Later runs are called off."""
    _await(lambda: all(name in facts()[kind] for kind in ("disks", "nics")))
    subprocess.run(["systemctl", "stop", "guest-device-roles.timer"], check=True)
    # The timer may have started another run already, which takes seconds to get as far as its lock.
    jobs = ["systemctl", "list-jobs", "--no-legend", "guest-device-roles.service"]
    _await(lambda: not subprocess.run(jobs, capture_output=True, check=True).stdout.strip())


def _serial(path):
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return None


def _await(condition):
    for _ in range(400):
        if condition():
            return
        time.sleep(0.5)
    raise TimeoutError("The guest did not get there.")
