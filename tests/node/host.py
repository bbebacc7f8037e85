"""What a test or the demo does with the node."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.environment import ROOT, system
from tests.support import core, playbooks
from tests.support.api import Api
from tests.support.compute_host import until
from tests.support.servers import Project

from . import HOST, SERVICE, SERVICE6, NodeError, calls, image, old_path
from . import system as host_system
from .cloud import METADATA_SOCKET, NodeLab
from .container import PATH, Container, require_root, sealed
from .guest import SECONDS, Guest

COMPUTE, AGENT = "nova-compute", "neutron-openvswitch-agent"
_GUEST_PYTHON = "/usr/bin/python3"
_EXTRA_SETTINGS = {COMPUTE: "/etc/nova/nova.conf.d/zz-extra.conf", AGENT: "/etc/neutron/conf.d/zz-extra.conf"}
_LOGGED_WHEN_READY = {COMPUTE: "nova-compute takes requests", AGENT: "iteration:1 completed"}


@contextlib.contextmanager
def started(folder, progress=lambda message: None):
    """A new node in an empty folder."""
    require_root()
    system.require(*system.NODE)
    for environment in ("dev", "lab"):
        system.require_libvirt_python(environment)
    folder = Path(folder).resolve()
    with sealed(folder, host_system.files(folder)):
        node = Node(folder)
        progress("The node is sealed, and systemd runs in it")
        node.run("systemctl", "start", "--no-block", "cloud", "ovsdb-server", "ovs-vswitchd", "virtlogd", "libvirtd")
        image.built()
        progress("The guest's image is built")
        with node.network():
            node.bring_up(progress)
        yield node


class Node(Container):
    """Whatever calls the cloud's API has to run within `network()`."""

    def __init__(self, folder):
        super().__init__(Path(folder).resolve())
        self.lab = NodeLab(self.folder)
        self.api = Api(self.lab)
        self.project = Project(self.api)
        self.libvirt_uri = f"qemu+unix:///system?socket={self.path('/run/libvirt/libvirt-sock')}"

    def bring_up(self, progress):
        for unit in ("ovs-vswitchd", "libvirtd", "cloud"):
            self._systemctl("start", unit)
        progress("Keystone, Placement, Glance, Cinder, Neutron and Nova are up")
        self.run("systemctl", "start", COMPUTE, AGENT)
        # A migration would have made these, and none runs on SQLite.
        for family in ("IPv4", "IPv6"):
            rule = {
                "direction": "egress",
                "ethertype": family,
                "used_in_default_sg": True,
                "used_in_non_default_sg": True,
            }
            self.project.neutron("POST", "/default-security-group-rules", {"default_security_group_rule": rule})
        self.image()
        for unit in (COMPUTE, AGENT):
            self.await_ready(unit)
            progress(f"{unit} is up")
        (self.folder / "nova.conf").write_text(self.path("/etc/nova/nova.conf").read_text())

    # Services

    @property
    def libvirt(self):
        """A new connection, since libvirtd may have been restarted."""
        import libvirt

        libvirt.registerErrorHandler(lambda *_: None, None)
        return libvirt.open(self.libvirt_uri)

    def restart(self, unit, settings="", wait=True):
        """nova-compute and the agent read `settings` after their own."""
        if unit in _EXTRA_SETTINGS:
            extra = self.path(_EXTRA_SETTINGS[unit])
            extra.unlink(missing_ok=True)
            if settings:
                extra.parent.mkdir(exist_ok=True)
                extra.write_text(settings)
        self._systemctl("restart", unit)
        if wait:
            self.await_ready(unit)

    def await_ready(self, unit):
        def is_ready():
            if self._property(unit, "ActiveState") not in ("active", "activating"):
                raise NodeError(self._explain(unit, "has ended"))
            if unit == "neutron-metadata-agent":
                return self.path(METADATA_SOCKET).exists()
            return _LOGGED_WHEN_READY.get(unit, "") in self.log(unit)

        until(is_ready, SECONDS, lambda: self._explain(unit, "does not get ready"), pause=1)

    def log(self, unit):
        """Since its latest start."""
        start = self._property(unit, "InvocationID")
        chosen = f"_SYSTEMD_INVOCATION_ID={start}" if start else f"--unit={unit}"
        return self.run("journalctl", "--quiet", "--all", "--output=cat", chosen)

    def _systemctl(self, verb, unit):
        try:
            self.run("systemctl", verb, unit)
        except NodeError:
            raise NodeError(self._explain(unit, "did not start")) from None

    def _property(self, unit, name):
        return self.run("systemctl", "show", "--value", f"--property={name}", unit).strip()

    def _explain(self, unit, what):
        return f"{unit} {what}. Its log ends:\n{self.log(unit)[-6000:]}"

    # The collection

    def call(self, function, *arguments, **options):
        """Run a module-level function inside. Arguments and result go as JSON."""
        request = json.dumps([function.__module__, function.__name__, arguments, options], default=os.fspath)
        login = {"OS_CLIENT_CONFIG_FILE": self.lab.clouds_file, "OS_CLOUD": "lab"}
        return json.loads(self.run(sys.executable, "-m", calls.__name__, input=request, **login))

    def call_module(self, name, /, **options):
        options = self.datapath_options(**options) if name == "metadata_datapath" else options
        outcome = self.call(calls.module_outcome, name, options)
        if "failure" in outcome:
            raise core("errors").RackwrightError(outcome["failure"], outcome["result"])
        return outcome["result"]

    def datapath_options(self, **more):
        secret = {"metadata_proxy_shared_secret": self.lab.metadata_secret}
        return {"service_ip": SERVICE, "service_ip6": SERVICE6, "nova_metadata_host": "127.0.0.1"} | secret | more

    def playbook(self, *arguments, inventory=None, **variables):
        """ansible-playbook inside. Standard error is joined to standard output."""
        usual = playbooks.environment(self.lab)
        settings = {name: value for name, value in usual.items() if name.startswith(("OS_", "ANSIBLE_"))} | {
            "PATH": f"{playbooks.CONTROLLER}:{PATH}",
            "PYTHONPATH": ROOT,
            "ANSIBLE_CONNECTION_PLUGINS": Path(__file__).with_name("connection_plugins"),
            "ANSIBLE_INVENTORY": inventory or self._write_inventory(),
            "ANSIBLE_PIPELINING": 1,
        }
        return subprocess.run(
            self.command(playbooks.CONTROLLER / "ansible-playbook", *arguments, **settings | variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )

    def run_tasks(self, folder, tasks, *arguments, hosts=HOST, **keywords):
        """Each task's registered result, whether it failed or not, and all that was printed."""
        python = {"ansible_python_interpreter": system.host_python() if hosts == HOST else _GUEST_PYTHON}
        keywords["vars"] = python | keywords.get("vars", {})
        return playbooks.run_tasks(folder, tasks, *arguments, run=self.playbook, hosts=hosts, **keywords)

    def _write_inventory(self):
        compute = {
            "ansible_connection": "local",
            "ansible_python_interpreter": system.host_python(),
            "metadata_datapath_secret": self.lab.metadata_secret,
            "metadata_datapath_options": {"service_ip": SERVICE, "service_ip6": SERVICE6},
        }
        in_guests = {
            "ansible_connection": "node_guest",
            "ansible_python_interpreter": _GUEST_PYTHON,
            "ansible_remote_tmp": "/tmp",
            "ansible_become": False,
            "guest_device_roles_sources": [f"http://{SERVICE}", "config_drive"],
        }
        guests = {one["name"]: {"server_id": one["id"]} for one in self.servers()}
        groups = {"compute": {"hosts": {HOST: compute}}, "guests": {"hosts": guests, "vars": in_guests}}
        path = self.folder / "inventory.json"
        path.write_text(json.dumps(groups))
        return path

    # The cloud

    @property
    def flavor(self):
        found = self.api.flavors().get("node-small")
        return found["id"] if found else self.api.add_flavor("node-small", vcpus=1, ram=384)

    def image(self, bootable=True, predictable_names=False, **properties):
        """Its ID. The one with no further properties is named guest. Without `bootable`, QEMU runs an empty disk."""
        traits = [f"{key}={value}" for key, value in sorted(properties.items())]
        name = " ".join(["guest" if bootable else "blank", *(["predictable"] if predictable_names else []), *traits])
        if not bootable:
            return self._upload(name, "raw", "bare", lambda: bytes(2**20), **properties)
        files = image.built()
        system_properties = {
            "kernel_id": self._upload("kernel", "aki", "aki", (files / "kernel").read_bytes),
            "ramdisk_id": self._upload("initramfs", "ari", "ari", (files / "initramfs.cpio").read_bytes),
            "os_command_line": f"{image.COMMAND_LINE} net.ifnames={int(predictable_names)}",
            "hw_qemu_guest_agent": "yes",
        }
        return self._upload(name, "qcow2", "bare", (files / "root.qcow2").read_bytes, **system_properties | properties)

    def _upload(self, name, disk_format, container_format, read, **properties):
        name = name[:255]
        for found in self.api("glance", "GET", "/v2/images", params={"name": name, "status": "active"})["images"]:
            return found["id"]
        formats = {"disk_format": disk_format, "container_format": container_format}
        return self.api.add_image(name, read(), **formats, **{key: str(value) for key, value in properties.items()})

    def try_boot(self, name, image=None, flavor=None, ports=(), volumes=(), config_drive=True, cloud="lab", **fields):
        """The server, once it is active or has failed."""
        image = image or self.image()
        root = {"uuid": image, "source_type": "image", "destination_type": "local", "boot_index": 0}
        volume = {"source_type": "volume", "destination_type": "volume", "boot_index": -1, "device_type": "disk"}
        body = {
            "name": name,
            "imageRef": image,
            "flavorRef": flavor or self.flavor,
            "networks": [{"port": port} if isinstance(port, str) else port for port in ports] or "none",
            "config_drive": config_drive,
            **({"block_device_mapping_v2": [root, *(volume | one for one in volumes)]} if volumes else {}),
        }
        return self.settled(
            Project(self.api, cloud).nova("POST", "/servers", {"server": body | fields})["server"]["id"]
        )

    def boot(self, name, *arguments, **options):
        server = self.try_boot(name, *arguments, **options)
        if server["status"] != "ACTIVE":
            raise NodeError(f"{name} did not boot: {server.get('fault')}")
        return Guest(self, server)

    def settled(self, server_id):
        """The server, once Nova has no task for it."""

        def read():
            server = self.project.nova("GET", f"/servers/{server_id}")["server"]
            return server["status"] != "BUILD" and not server["OS-EXT-STS:task_state"] and server

        return until(read, SECONDS, lambda: self._explain(COMPUTE, "does not finish"), pause=0.5)

    def servers(self):
        return self.project.nova("GET", "/servers?all_tenants=true")["servers"]

    def guest(self, name_or_id):
        (server,) = [one for one in self.servers() if name_or_id in (one["name"], one["id"])]
        return Guest(self, server)

    def old_path(self, network_id):
        return old_path.add(self, network_id)

    def add_trunk(self, parent_id, subports):
        """`subports` has a port's ID for each VLAN."""
        listed = [
            {"port_id": port, "segmentation_type": "vlan", "segmentation_id": vlan} for vlan, port in subports.items()
        ]
        body = {"trunk": {"port_id": parent_id, "sub_ports": listed}}
        return self.project.neutron("POST", "/trunks", body)["trunk"]["id"]

    def clear(self):
        """Back to how it started, but for images."""
        self._remove_datapath()
        self._restore_services()
        for server in self.servers():
            self.project.nova("DELETE", f"/servers/{server['id']}")
        until(lambda: not self.servers(), SECONDS, pause=0.5)
        old_path.remove_all(self)
        for trunk in self.project.neutron("GET", "/trunks")["trunks"]:
            self.project.neutron("DELETE", f"/trunks/{trunk['id']}")
        self.project.clear()
        self.project = Project(self.api)  # it remembers a network and a flavor
        self._delete_volumes()
        self.api.delete_flavors()
        self.api.delete_aggregates()

    def _delete_volumes(self):
        def volumes():
            return self.api("cinder", "GET", "/volumes?all_tenants=true")["volumes"]

        for volume in volumes():  # Nova may be deleting one too
            self.api("cinder", "POST", f"/volumes/{volume['id']}/action", {"os-force_delete": {}}, raise_exc=False)
        until(lambda: not volumes(), SECONDS, lambda: f"These stay: {volumes()}", pause=0.5)

    def _remove_datapath(self):
        if self.path("/var/lib/rackwright/metadata/settings.json").exists():
            self.sh("systemctl stop rackwright-metadata || true")
            self.call_module("metadata_datapath", state="absent")
        self.sh("rm -rf /var/lib/rackwright /etc/systemd/system/* /usr/local/sbin/metadata-reconciler")
        self.run("systemctl", "daemon-reload")

    def _restore_services(self):
        self.run("systemctl", "start", "ovsdb-server", "ovs-vswitchd", "libvirtd")
        original, present = self.folder / "nova.conf", self.path("/etc/nova/nova.conf")
        added = list(self.path("/etc/nova/nova.conf.d").glob("*"))
        if added or present.read_text() != original.read_text() or self._property(COMPUTE, "ActiveState") != "active":
            for path in added:
                path.unlink()
            present.write_text(original.read_text())
            self.restart(COMPUTE)
        if self.path(_EXTRA_SETTINGS[AGENT]).exists() or self._property(AGENT, "ActiveState") != "active":
            # What metadata_path leaves behind goes too.
            self.sh(f"systemctl kill --signal=KILL {AGENT} || true; ovs-vsctl --if-exists del-br br-meta")
            self.restart(AGENT)
