"""A real libvirtd with folders, a socket, processes and a network of its own."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.environment import system

START_SECONDS = 60
_NOBODY = 65534
# The first process of the namespaces. When it ends, the kernel ends the daemon and every QEMU.
# It needs bash, which also reaps orphans while it waits: libvirt takes a dead QEMU that is not reaped for a live one.
_SUPERVISOR = """
ip link set lo up
while read -r order; do
    case $order in
        start) setpriv --ambient-caps -all --inh-caps -all libvirtd --config libvirtd.conf </dev/null >&2 & daemon=$! ;;
        *) kill -"$order" $daemon; wait $daemon ;;
    esac
    echo done
done
"""


class Libvirtd:
    """Use as a context manager. `qemu_uri` runs real domains; `test_uri` is libvirt's driver that only pretends.

    The daemon takes itself for an ordinary user's, also when root starts it, so it uses no system path. It and its
    domains may open the same files as their owner. Domains of the QEMU driver outlast a restart.
    """

    def __init__(self):
        system.require(*system.LIBVIRT, "iproute2")
        system.require_libvirt_python()
        self._cleanup = ExitStack()

    def __enter__(self):
        with self._cleanup:
            # Not pytest's folder: the path of a socket has at most 107 characters.
            self.folder = Path(tempfile.mkdtemp(prefix="virt-", dir="/tmp"))
            self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self.socket = self.folder / "run/libvirt/libvirt-sock"
            self.qemu_uri = f"qemu+unix:///session?socket={self.socket}"
            self.test_uri = f"test+unix:///default?socket={self.socket}"
            self._write_settings()
            self._supervisor = self._cleanup.enter_context(self._spawn_supervisor())
            self.start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def start(self):
        import libvirt

        libvirt.registerErrorHandler(lambda *_: None, None)
        self._order("start")
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            try:
                # The test driver forgets its domains when its last connection closes, so this one stays open.
                self.test = libvirt.open(self.test_uri)
                self.qemu = libvirt.open(self.qemu_uri)
            except libvirt.libvirtError:
                time.sleep(0.05)
            else:
                for domain in self.qemu.listAllDomains(libvirt.VIR_CONNECT_LIST_DOMAINS_ACTIVE):
                    domain.memoryStats()  # waits until the daemon has found its QEMU again
                return
        raise RuntimeError(f"libvirtd did not start. Its log ends:\n{self.log[-3000:]}")

    def stop(self, signal="TERM"):
        self._order(signal)

    def restart(self):
        """`qemu` and `test` are new connections afterwards."""
        self.stop()
        self.start()

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _order(self, word):
        self._supervisor.stdin.write(f"{word}\n".encode())
        if not self._supervisor.stdout.readline():
            raise RuntimeError(f"The namespaces of libvirtd are gone. The log ends:\n{self.log[-3000:]}")

    def _write_settings(self):
        for name in ("run", "config/libvirt", "drivers"):
            (self.folder / name).mkdir(parents=True, mode=0o700)
        # Only QEMU's driver: the others look at the machine's devices and networks.
        for driver in Path("/usr/lib").glob("*/libvirt/connection-driver/libvirt_driver_qemu.so"):
            (self.folder / "drivers" / driver.name).symlink_to(driver)
        (self.folder / "libvirtd.conf").write_text('auth_unix_rw = "none"\nlog_outputs = "3:stderr"\n')
        settings = 'stdio_handler = "file"\nsecurity_driver = "none"\nmax_core = 0\n'
        (self.folder / "config/libvirt/qemu.conf").write_text(settings)

    def _spawn_supervisor(self):
        variables = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": self.folder,
            "XDG_RUNTIME_DIR": self.folder / "run",
            "XDG_CONFIG_HOME": self.folder / "config",
            "XDG_CACHE_HOME": self.folder / "cache",
            "XDG_DATA_HOME": self.folder / "data",
            "LIBVIRT_DRIVER_DIR": self.folder / "drivers",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/none",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/none",
        }
        user = [f"--map-user={os.geteuid() or _NOBODY}", f"--map-group={os.getegid() or _NOBODY}", "--keep-caps"]
        with open(self.folder / "log", "a") as log:
            # The supervisor reads its orders from this process, so it ends when this process does.
            return subprocess.Popen(
                ["unshare", *user, "--net", "--pid", "--mount-proc", "--kill-child", "bash", "-c", _SUPERVISOR],
                env={name: str(value) for name, value in variables.items()},
                cwd=self.folder,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
