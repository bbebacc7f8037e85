"""A compute host in a sealed namespace: real Open vSwitch on its userspace datapath, and guests on veth pairs.

Guests only ever ask the stand-in addresses below, never the real ones.
"""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.environment import run, system

from . import core
from .sealed import ACCOUNT, Sealed, pid_of_peer

SERVICE, SERVICE6 = "192.0.2.254", "fe80::5:254"
SECRET = "never-show-this-secret"
FOREIGN = "cookie=0x1234"  # as Neutron's agent would have
PATIENCE = 60  # seconds, for an answer that has to come


def until(condition, seconds=30, explain=lambda: "the condition never came true", pause=0.02):
    """The limit only ends a test that would hang. It is far above any time that is expected."""
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(pause)
    return answer


@dataclass(frozen=True)
class Vm:
    """One port of a server, with IDs that follow from its name."""

    name: str
    vlan: int
    mac: str
    ip: str

    def _id(self, kind):
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{kind} {self.name}")

    @property
    def entry(self):
        ids = {
            "id": str(self._id("port")),
            "instance_id": str(self._id("server")),
            "project_id": self._id("project").hex,
        }
        return ids | {"mac": self.mac, "ip": self.ip}

    @property
    def id(self):
        return self.entry["id"]

    @property
    def instance_id(self):
        return self.entry["instance_id"]


def numbered_vm(number):
    return Vm(
        f"n{number}",
        number // 200 + 10,
        f"fa:16:3e:01:{number >> 8:02x}:{number & 255:02x}",
        f"10.9.0.{number % 200 + 2}",
    )


class ComputeHost:
    def __init__(self, datapath_type="netdev"):
        self._datapath_type = datapath_type

    def __enter__(self):
        if self._datapath_type == "netdev":  # the other runs in the test guest, which cannot install
            system.require(*system.DATAPATH)
        self._stack = contextlib.ExitStack()
        self.folder = Path(tempfile.mkdtemp(prefix="host-"))  # short, for the sockets in it
        self._stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self._children = []
        self._stack.callback(lambda: [child.wait() for child in self._children])
        self.net = self._stack.enter_context(Sealed())
        self.outer_listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.nova_port = self.outer_listener.getsockname()[1]
        self.state_dir, self.guests = self.folder / "state", {}
        self._stack.callback(lambda: [guest.close() for guest in self.guests.values()])
        self._variables = os.environ | {f"OVS_{kind}DIR": str(self.folder) for kind in ("RUN", "LOG", "DB", "SYSCONF")}
        self._tool("ovsdb-tool", "create")
        self.start_database()
        self.vsctl("--no-wait", "init")
        self._start_switch()
        kind = f"datapath_type={self._datapath_type}"
        self.vsctl("add-br", "br-int", "--", "set", "Bridge", "br-int", kind, "fail_mode=secure")
        self.add_normal_flow()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def options(self, **more):
        """For a module that runs outside the namespace, as it would beside containers."""
        return {
            "service_ip": SERVICE,
            "service_ip6": SERVICE6,
            "nova_metadata_host": "127.0.0.1",
            "nova_metadata_port": self.nova_port,
            "metadata_proxy_shared_secret": SECRET,
            "log_target": "none",
            "haproxy_user": ACCOUNT["user"],
            "haproxy_group": ACCOUNT["group"],
            "state_dir": str(self.state_dir),
            "ovs_run_dir": str(self.folder),
            "ip_command": self.net.command("ip"),
            "haproxy_command": self.net.command("haproxy"),
        } | more

    def vsctl(self, *words):
        return self._tool("ovs-vsctl", "--timeout=120", *words)

    def ofctl(self, *words, **options):
        return self._tool("ovs-ofctl", "-O", "OpenFlow13", "--no-names", *words, **options)

    def appctl(self, *words):
        return self._tool("ovs-appctl", f"--target={self._control_socket()}", *words)

    def trace(self, bridge, packet):
        return self.appctl("ofproto/trace", bridge, packet)

    def flows(self, bridge, *match):
        return sorted(self.ofctl("--no-stats", "dump-flows", bridge, *match).splitlines())

    @contextlib.contextmanager
    def flow_events(self, bridge):
        """Gives a function that lists the events so far which hold a text."""
        log = self.folder / "events.log"
        command = ["ovs-ofctl", "--no-names", "monitor", bridge, "watch:!initial"]
        with open(log, "w") as file, subprocess.Popen(command, env=self._variables, stdout=file, stderr=file) as child:
            try:
                yield lambda text: [line for line in log.read_text().splitlines() if text in line]
            finally:
                child.terminate()

    def ofport(self, name):
        return int(self.vsctl("get", "Interface", name, "ofport"))

    def add_normal_flow(self):
        self.ofctl("add-flow", "br-int", f"{FOREIGN},priority=0,actions=NORMAL")

    def listener(self):
        """Nova's port on the host's own loopback. `outer_listener` has the same, for modules that run outside."""
        listening = self._stack.enter_context(self.net.socket())
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listening.bind(("127.0.0.1", self.nova_port))
        listening.listen(128)
        return listening

    def plug(self, vm, *columns, route=f"{SERVICE} dev eth0", entry=None):
        """A guest with a kernel's network stack, plugged in as os-vif and Neutron's agent do it."""
        guest = self.guests[vm.name] = Guest(self, vm, route)
        self.vsctl(*_plugging(vm, entry or vm.entry), *columns)
        return guest

    def plug_idle(self, vms):
        """Ports with no guest behind them."""
        for start in range(0, len(vms), 500):
            self.vsctl(*(word for vm in vms[start : start + 500] for word in (*_plugging(vm, vm.entry), "type=dummy")))

    def unplug(self, *vms):
        self.vsctl(*(word for vm in vms for word in ("--", "--if-exists", "del-port", vm.name)))
        for vm in vms:
            if vm.name in self.guests:
                self.net.run("ip", "link", "delete", "dev", vm.name)
                self.guests.pop(vm.name).close()

    def start_database(self):
        self._start("ovsdb-server", f"--remote=punix:{self.folder}/db.sock")
        until(lambda: _peer(self.folder / "db.sock"))

    def stop_database(self):
        self._end(self.folder / "db.sock")

    def restart_switch(self):
        """All flows are lost."""
        self.stop_switch()
        self.start_switch()

    def stop_switch(self):
        self._end(self._control_socket())

    def start_switch(self):
        self._start_switch()
        until(lambda: _peer(self.folder / "br-int.mgmt"))
        self.add_normal_flow()

    def kill_haproxy(self):
        with core("datapath.proxy.control").control_of(self.state_dir) as control:
            os.kill(control.pid, signal.SIGKILL)
        until(lambda: not _peer(self.state_dir / "haproxy.sock"))

    def _start_switch(self):
        userspace = ["--disable-system", "--disable-system-route", "--enable-dummy"]
        self._start("ovs-vswitchd", *(userspace if self._datapath_type == "netdev" else []))

    def _start(self, program, *words):
        command = self.net.command(program, "--pidfile", "-vconsole:off", "-vsyslog:off", "--log-file", *words)
        self._children.append(subprocess.Popen(command, env=self._variables, stdin=subprocess.DEVNULL))

    def _end(self, path):
        if pid := _peer(path):
            os.kill(pid, signal.SIGKILL)
            until(lambda: not _peer(path))

    def _control_socket(self):
        return self.folder / f"ovs-vswitchd.{int((self.folder / 'ovs-vswitchd.pid').read_text())}.ctl"

    def _tool(self, *words, **options):
        return run(*words, env=self._variables, timeout=180, **options).strip()


class Guest:
    def __init__(self, host, vm, route):
        self.vm, self.net = vm, Sealed(host.net)
        host.net.run(
            "sh",
            "-ec",
            f"ip link add {vm.name} type veth peer name eth0 netns {self.net.path}; ip link set {vm.name} up",
        )
        ipv4 = "" if ":" in vm.ip else f"ip address add {vm.ip}/24 dev eth0; ip route add {route}"
        # The userspace datapath does not finish checksums. The link-local address is not the one of the MAC.
        script = f"""
            ip link set eth0 address {vm.mac} addrgenmode none; ethtool -K eth0 tx off; ip link set eth0 up
            ip address add fe80::{vm.mac[-2:]}:77/64 dev eth0 nodad; {ipv4}
        """
        self.net.run("sh", "-ec", script)
        self._index = int(self.net.run("ip", "-oneline", "link", "show", "eth0").partition(":")[0])

    def close(self):
        self.net.__exit__()

    def connect(self, family=4, *, port=80, source=None, timeout=PATIENCE):
        connection = self.net.socket(socket.AF_INET if family == 4 else socket.AF_INET6)
        try:
            connection.settimeout(timeout)
            if source:
                connection.bind((source, 0))
            connection.connect((SERVICE, port) if family == 4 else (SERVICE6, port, 0, self._index))
        except OSError:
            connection.close()
            raise
        return connection

    def get(self, family=4, path="/openstack/latest/meta_data.json", **options):
        """The status and the body."""
        with contextlib.closing(http.client.HTTPConnection(SERVICE)) as client:
            client.sock = self.connect(family, **options)
            client.request("GET", path)
            answer = client.getresponse()
            return answer.status, answer.read()

    def identity(self, family=4, **options):
        """The instance that the stand-in for Nova takes the guest for, or None without an answer."""
        try:
            status, body = self.get(family, **options)
        except OSError:
            return None
        return (
            {name.lower(): value for name, value in json.loads(body).items()}["x-instance-id"]
            if status == 200
            else status
        )

    def is_unserved(self):
        return [self.identity(family, timeout=0.3) for family in (4, 6)] == [None, None]


def _plugging(vm, entry):
    ids = {"iface-id": entry["id"], "attached-mac": vm.mac, "vm-uuid": entry["instance_id"]}
    interface = ["--", "set", "Interface", vm.name, *(f'external_ids:{key}="{value}"' for key, value in ids.items())]
    return ["--", "add-port", "br-int", vm.name, f"tag={vm.vlan}", f"other_config:net_uuid=net-{vm.vlan}", *interface]


def _peer(path):
    """The process that listens on a socket, if one does."""
    with socket.socket(socket.AF_UNIX) as connection:
        return pid_of_peer(connection) if connection.connect_ex(str(path)) == 0 else None
