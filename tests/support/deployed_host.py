"""A ComputeHost with the sockets and programs that a deployment tool leaves, at the paths where it leaves them.

Commands run with a /run and a PATH of their own, so no default reaches a socket or an engine of the machine.
"""

import json
import shutil
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.environment import ROOT, run, system

from .sealed import PATH

_LIBVIRT_SOCKETS = {"edpm": "virtqemud-sock"}
_ENTER = 'mount -n --bind "$0/run" /run && PATH="$0/bin" exec "$@"'
_CALL = """
import importlib, json, sys
folder, api, entry, kind, options, check = json.load(sys.stdin)
sys.path.insert(0, folder)
from _core import errors, plan
from _core.options import options_from
api = importlib.import_module(f"_core.{api}.api")
try:
    print(json.dumps(getattr(api, entry)(options_from(getattr(api, kind), options), {}, plan.Run(check, False, 1))))
except errors.RackwrightError as error:
    print(json.dumps({"msg": str(error)}))
"""
_MODULES = {
    "metadata_datapath": ("datapath", "converge_host", "DatapathOptions"),
    "metadata_datapath_info": ("datapath", "report_health", "HealthOptions"),
    "domain_device_tags": ("device_tags.hypervisor", "tag_domains", "DomainOptions"),
    "device_metadata_info": ("device_tags.hypervisor", "read_domains", "DomainInfoOptions"),
}


class DeployedHost(ExitStack):
    """`driver` is the libvirtd's URI that holds Nova's domains. An `engine` is for Kolla."""

    def __init__(self, host, libvirtd, deployment, engine=None, driver="test:///default"):
        super().__init__()
        self._host, self._libvirtd, self._deployment = host, libvirtd, deployment
        self.root, self.volume = host.folder / "root", host.folder / "volumes/libvirtd/_data"
        for folder in (self.root / "bin", self.root / "run/libvirt", self.volume):
            folder.mkdir(parents=True)
        (self.root / "run/openvswitch").symlink_to(host.folder)
        self.install("haproxy", "ip", "setpriv", *([] if engine else ["ovs-ofctl", "ovs-appctl"]))
        self.serve_libvirt(_LIBVIRT_SOCKETS.get(deployment, "libvirt-sock"), driver)
        if engine:
            self.give_engine(engine, openvswitch_vswitchd=True, nova_libvirt=True)

    def install(self, *programs):
        for program in programs:
            (self.root / "bin" / program).symlink_to(shutil.which(program, path=PATH))

    def give_engine(self, engine, **running):
        program = self.root / "bin" / engine
        if not program.exists():
            program.write_text(f"#!{sys.executable} -IS\n{Path(__file__).with_name('container_engine.py').read_text()}")
            program.chmod(0o755)
        mounts = [{"Source": str(self.volume), "Destination": "/var/lib/libvirt"}]
        containers = {name: {"State": {"Running": runs}, "Mounts": mounts} for name, runs in running.items()}
        draft = program.with_suffix(".draft")  # a reconciler may be asking the engine just now
        draft.write_text(json.dumps(containers))
        draft.replace(program.with_suffix(".json"))

    def serve_libvirt(self, name, driver):
        """Our libvirtd is a user's, so the request to open qemu:///system is rewritten on its way there."""
        for suffix in ("", "-ro"):
            listening = self.enter_context(socket.socket(socket.AF_UNIX))
            listening.bind(str(self.root / "run/libvirt" / f"{name}{suffix}"))
            listening.listen()
            self.callback(listening.shutdown, socket.SHUT_RDWR)
            threading.Thread(target=_relay, args=[listening, self._libvirtd.socket, driver], daemon=True).start()

    def command(self, *words):
        return self._host.net.command("unshare", "--mount-proc", "sh", "-c", _ENTER, self.root, *words)

    def call(self, module, *, check_mode=False, flags=(), **options):
        """The result, or only `msg`. `flags` are Python's."""
        given = {"deployment": self._deployment, **options}
        question = json.dumps([str(ROOT / "plugins/module_utils"), *_MODULES[module], given, check_mode])
        return json.loads(run(*self.command(system.host_python(), *flags, "-c", _CALL), input=question))

    def options(self):
        """Those of the datapath, with no path of a socket and no command."""
        return {key: value for key, value in self._host.options().items() if not key.endswith(("_command", "run_dir"))}


def _relay(listening, target, driver):
    def copy(source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data.replace(b"\x0eqemu:///system\0\0", b"\x0f%s\0" % driver.encode()))
            sink.shutdown(socket.SHUT_WR)

    with suppress(OSError):
        while True:
            near, far = listening.accept()[0], socket.socket(socket.AF_UNIX)
            far.connect(str(target))
            for ends in ((near, far), (far, near)):
                threading.Thread(target=copy, args=ends, daemon=True).start()
