"""The datapath's modules and its reconciler, run on a ComputeHost."""

import contextlib
import io
import signal
import subprocess
import tarfile
import threading
import time
from pathlib import Path

import pytest

from tests.environment import ROOT, system

from . import plugin
from .compute_host import SECRET, Vm, until
from .modules import call_module
from .nova_domains import nova_domains

# The four servers of Neutron's design
VM1 = Vm("vm1", 1, "fa:16:3e:4a:fd:c1", "192.168.1.10")
VM2 = Vm("vm2", 2, "fa:16:3e:4a:fd:c2", "192.168.2.10")
VM3 = Vm("vm3", 1, "fa:16:3e:4a:fd:c3", "192.168.1.20")
VM4 = Vm("vm4", 3, "fa:16:3e:4a:fd:c4", "192.168.3.10")
LAST_RELEASE = "42a50d86e5895b37a40005592f93c62a9c08f635"
_SELECT = ("23", "270")  # select and pselect6 on x86-64, where the reconciler waits for its next event
OURS = "cookie=0x726b773100000000/0xffffffff00000000"
DAMAGE = {
    "switch restarted": lambda host: host.restart_switch(),
    "flows swept": lambda host: host.ofctl("del-flows", "br-int", OURS),
    "flow lost": lambda host: host.ofctl("del-flows", "br-meta", "table=87"),
    "flow edited": lambda host: host.ofctl("mod-flows", "br-meta", "table=80,actions=drop"),
    "flow added": lambda host: host.ofctl("add-flow", "br-meta", "cookie=0x726b773100000000,priority=300,actions=drop"),
    "fail mode": lambda host: host.vsctl("set-fail-mode", "br-meta", "standalone"),
    "bridge deleted": lambda host: host.vsctl("del-br", "br-meta"),
    "patch deleted": lambda host: host.vsctl("del-port", "to-br-meta"),
    "patch astray": lambda host: host.vsctl("set", "Interface", "to-br-int", "options:peer=nowhere"),
    "tap deleted": lambda host: host.vsctl("del-port", "tap-meta"),
    "tap device deleted": lambda host: host.net.run("ip", "link", "delete", "tap-meta"),
    "tap down": lambda host: host.net.run("ip", "link", "set", "tap-meta", "down"),
    "address lost": lambda host: host.net.run("ip", "address", "flush", "dev", "tap-meta"),
    "neighbour lost": lambda host: host.net.run("ip", "neighbour", "flush", "dev", "tap-meta", "nud", "permanent"),
    "haproxy killed": lambda host: host.kill_haproxy(),
}


def listed(*vms):
    return [vm.entry for vm in vms]


def apply(host, **options):
    result = call_module("metadata_datapath", **host.options(**options))
    assert SECRET not in str(result)
    return result


def converge(host, **options):
    """Check mode changes nothing and predicts the real run, after which there is nothing left to do."""
    before = fingerprint(host)
    predicted = apply(host, check_mode=True, **options)
    assert fingerprint(host) == before
    result = apply(host, **options)
    assert predicted == result
    assert apply(host, **options)["changes"] == []
    return result


def fingerprint(host):
    """All that the module could have changed."""
    bridges = host.vsctl("list-br").split()
    return {
        "flows": {bridge: [line for line in host.flows(bridge) if "table=92" not in line] for bridge in bridges},
        "bridges": sorted(
            host.vsctl("--columns=name,external_ids,ports", "--format=csv", "list", "Bridge").split("\n")
        ),
        "links": sorted(host.net.run("ip", "-brief", "-4", "address").splitlines()),
        "files": {path: path.is_file() and path.read_bytes() for path in host.folder.glob("state/**/*")},
        "folder": host.state_dir.exists(),
    }


def changed(result):
    return [change["name"] for change in result["changes"]]


class Reconciler:
    """The packed program that the role ships, on a managed host's Python."""

    def __init__(self, host, command=None):
        self._log = host.folder / "reconciler.log"
        if command is None:
            program = host.folder / "reconciler"
            program.write_bytes(plugin("plugin_utils._program").build("metadata-reconciler"))
            command = [system.host_python(), "-I", program, "--state-dir", host.state_dir]
        with open(self._log, "a") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, kind, *exception):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait(60)
        if kind:
            print(self.log)
        assert "Traceback" not in self.log, self.log
        assert SECRET not in self.log

    @property
    def log(self):
        return self._log.read_text()

    def until_quiet(self):
        """So that no pass for an earlier event can be taken for the answer to the next."""
        task = Path(f"/proc/{self.process.pid}/task/{self.process.pid}")

        def is_quiet():
            before = (task / "schedstat").read_text()
            time.sleep(0.15)
            return (task / "schedstat").read_text() == before and (task / "syscall").read_text().split()[0] in _SELECT

        until(is_quiet, 120)

    def says(self, text):
        until(lambda: text in self.log)


def last_releases_reconciler(folder, state_dir):
    """Its command, after its code has been taken from the history into the folder."""
    command = ["git", "-C", ROOT, "archive", f"{LAST_RELEASE}:plugins/module_utils", "_core"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout does not have the last release's commit")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(packed.extractfile(member).read())
    (folder / "__main__.py").write_text("from _core.datapath.reconciler import main\nraise SystemExit(main())\n")
    return [system.host_python(), folder, "--state-dir", state_dir]


@contextlib.contextmanager
def asking(ask):
    """Gives a list that holds every answer until the block ends."""
    answers, done = [ask()], threading.Event()

    def keep_asking():
        while not done.wait(0.1):
            answers.append(ask())

    asker = threading.Thread(target=keep_asking)
    asker.start()
    try:
        yield answers
    finally:
        done.set()
        asker.join()


def health(host, port=None):
    return call_module("metadata_datapath_info", state_dir=str(host.state_dir), port=port)


def domains_of(*vms):
    return nova_domains([(vm.instance_id, vm.entry["project_id"], [(vm.id, vm.mac, [vm.ip])]) for vm in vms])
