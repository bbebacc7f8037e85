"""python -m tests.node.story: from a site's files to named disks in a running guest. The demo, and a test too."""

import re
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.environment import SetupError
from tests.guest import GuestError
from tests.lab import LabError
from tests.support.compute_host import until

from . import SERVICE, NodeError
from .guest import SECONDS
from .host import started

SITE = Path(__file__).with_name("site")
_HOT_PLUGGED = "      - {volume: db1-backup, tag: backup}\n"
_SHOW_DISKS = 'for link in /dev/disk/by-role/*; do echo "$link -> $(readlink -f $link) holds: $(head -n 1 $link)"; done'
_SHOW_NICS = "for name in role-mgmt role-sync; do echo $name is $(ip -4 -brief address show $name); done"


class Story:
    """Each step prints what it does, and returns what it saw. The node is empty at first."""

    def __init__(self, node, folder, say=print):
        self.node, self.site, self._say = node, shutil.copytree(SITE, Path(folder, "site")), say

    def prepare(self):
        self._title("A tenant has two networks and three volumes. The first line of each volume is its name")
        for name, cidr in (("management", "10.1.0.0/24"), ("replication", "10.2.0.0/24")):
            self.node.project.add_network(name, cidr)
        for name in ("db1-data", "db1-wal", "db1-backup"):
            self.node.project.add_volume(name)
        self._title("The site")
        for path in sorted(self.site.iterdir()):
            self._say(path.read_text().replace("---", f"# {path.name}", 1))

    def apply_site(self):
        self._title("Apply it: the datapath on the host, the flavor, and a server with tagged volumes and ports")
        output = self._play("site", "-e", f"site={self.site}")
        self.guest = self.node.guest("db1")
        return output

    def fetch_document(self):
        self._title("The guest boots, and asks for its document. It has no config drive, and no metadata agent runs")
        self.guest.connect()
        answer = until(self.guest.ask, SECONDS, lambda: self.node.log("rackwright-metadata"), pause=1)
        self._say(f"db1$ curl http://{SERVICE}/openstack/latest/meta_data.json\n{answer.status}, with the devices")
        for device in answer.document["devices"]:
            self._say(f"  {device['type']:4} {device.get('serial') or device['mac']:36} tagged {device['tags'][0]}")
        return answer.document

    def trace_request(self):
        self._title("That request went through our flows and our haproxy to Nova")
        flows = self._on_host(f"ovs-ofctl dump-flows br-int tcp,nw_dst={SERVICE} | grep 'n_packets=[1-9]'")
        return flows, self._on_host(f"journalctl --output=cat --identifier=metadata-proxy | grep {self.guest.id}")

    def name_devices(self):
        self._title("Name the devices in the guest")
        self._play("guest_roles", "-e", f"guest_device_roles_sources=http://{SERVICE}")
        return self._in_guest(_SHOW_DISKS), self._in_guest(_SHOW_NICS)

    def hot_plug(self):
        self._title(f"Add a volume to the site, and apply it again:\n{_HOT_PLUGGED.rstrip()}")
        with open(self.site / "server_devices.yml", "a") as file:
            file.write(_HOT_PLUGGED)
        output = self._play("site", "-e", f"site={self.site}")
        self._title("Nothing is run in the guest. It notices the disk, reads its document again, and makes the link")
        self.guest.sh("until test -e /dev/disk/by-role/backup; do sleep 1; done")
        return output, self._in_guest(_SHOW_DISKS)

    def _play(self, playbook, *flags):
        arguments = [f"rackwright.openstack.{playbook}", *flags]
        self._say(f"$ ansible-playbook {shlex.join(arguments)}")
        quiet = {"ANSIBLE_DISPLAY_SKIPPED_HOSTS": 0, "ANSIBLE_DISPLAY_OK_HOSTS": 0}
        done = self.node.playbook(*arguments, ANSIBLE_FORCE_COLOR=int(sys.stdout.isatty()), **quiet)
        self._say(done.stdout.strip() if done.returncode else _shortened(done.stdout))
        if done.returncode:
            raise NodeError(f"The playbook {playbook} failed. Its output is above.")
        return done.stdout

    def _on_host(self, script):
        output = until(lambda: self.node.sh(f"{script} || true"), SECONDS, lambda: f"No output from: {script}", pause=1)
        self._say(f"compute1$ {script}\n{output}")
        return output

    def _in_guest(self, script):
        output = self.guest.sh(script)
        self._say(f"db1$ {script}\n{output}")
        return output

    def _title(self, text):
        self._say(f"\n=== {text}")


def _shortened(output):
    """Leaves out which files were included, and the details of the datapath's changes, which list every flow."""
    output = re.sub(r"\nTASK \[.*\n.*included: .*\n", "", output)
    return re.sub(r"(\(metadata_datapath on .*\n)((\x1b\[[\d;]*m)*    .*\n)+", r"\1", output).strip()


def contents(listing):
    """What each role's disk holds, by the guest's own listing."""
    return {Path(line.split()[0]).name: line.split()[-1] for line in listing.splitlines()}


def _main():
    sys.stdout.reconfigure(line_buffering=True)
    began = time.monotonic()
    print("=== Start a sealed compute node: real OpenStack, libvirt and Open vSwitch. QEMU emulates the guest")
    with (
        tempfile.TemporaryDirectory(prefix="node-") as folder,
        started(folder, lambda message: print(f"[{time.monotonic() - began:3.0f} s] {message}")) as node,
        node.network(),
    ):
        story = Story(node, folder)
        story.prepare()
        story.apply_site()
        story.fetch_document()
        story.trace_request()
        story.name_devices()
        found = contents(story.hot_plug()[1])
    if found != {role: f"db1-{role}" for role in ("backup", "data", "wal")}:
        sys.exit("The demo expected each link to lead to the volume with that tag.")
    print(f"\n=== Each link leads to the volume with that tag. The node is stopped ({time.monotonic() - began:.0f} s)")


if __name__ == "__main__":
    try:
        _main()
    except (GuestError, LabError, NodeError, SetupError) as error:
        sys.exit(str(error))
