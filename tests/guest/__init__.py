"""A QEMU guest with a real kernel and emulated hardware, and no network that leads anywhere.

It has no disk of its own: /usr, Python and the checkout are this machine's, read-only. Tests call functions in it.
"""

import json
import platform
import socket
import subprocess
import sys
from pathlib import Path

from tests.environment import ROOT, SetupError, system

from . import initramfs, kernel

# On the guest's kernel command line, so that code which erases can tell where it is.
MARK = "rackwright.guest"
# These spare an emulated CPU: at random addresses, each program is translated anew.
_SPARING = "mitigations=off norandmaps no_timer_check cryptomgr.notests"
KERNEL_OPTIONS = f"console=ttyS0 loglevel=5 panic=-1 {_SPARING} {MARK}"


class GuestError(Exception):
    pass


class Machine:
    """What does not depend on who starts QEMU. `modules` are loaded in the guest, and `packages` are installed here."""

    def __init__(self, directory, modules=(), packages=()):
        if platform.machine() != "x86_64":
            raise SetupError("The test guest runs this machine's programs on an x86-64 kernel. Use an x86-64 machine.")
        system.require(*system.GUEST, *packages)
        self.directory = Path(directory)
        self.console = self.directory / "console.log"
        self.folders = _outermost([Path("/usr"), Path(sys.base_prefix), Path(sys.prefix), ROOT])
        self.kernel, self.module_files = kernel.with_modules(["virtio_pci", "9pnet_virtio", "9p", *modules])

    def call(self, function, *arguments, **options):
        """Run a module-level function in the guest. Arguments and result go as JSON."""
        self._agent.send([function.__module__, function.__name__, arguments, options])
        answer = self._receive(self._agent)
        if "error" in answer:
            raise GuestError(answer["error"])
        return answer["result"]

    def sh(self, script):
        """The output of a shell script that has to succeed."""
        return self.call(_shell, script)

    def _receive(self, line):
        try:
            return line.receive()
        except (OSError, ValueError) as error:
            # A late answer would be taken for that of the next call.
            self._kill()
            logs = [path.read_text(errors="replace")[-3000:] for path in sorted(self.directory.glob("*.log"))]
            raise GuestError("\n".join([f"The guest does not answer ({error}).", *logs])) from None


class Guest(Machine):
    """A plain QEMU process with an IOMMU, which VFIO needs. `devices` are QEMU arguments."""

    def __init__(self, directory, devices=(), modules=(), packages=()):
        super().__init__(directory, modules, packages)
        self.devices = devices

    def __enter__(self):
        agent, monitor = socket.socketpair(), socket.socketpair()
        with agent[1], monitor[1], open(self.directory / "qemu.log", "w") as log:
            theirs = [agent[1].fileno(), monitor[1].fileno()]
            self._qemu = subprocess.Popen(
                self._command(*theirs), pass_fds=theirs, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._agent, self._monitor = Line(agent[0]), Line(monitor[0])
        try:
            self._receive(self._monitor)
            self.monitor("qmp_capabilities")
            self._receive(self._agent)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._kill()
        self._agent.close()
        self._monitor.close()

    def monitor(self, command, **arguments):
        self._monitor.send({"execute": command, "arguments": arguments})
        while "event" in (answer := self._receive(self._monitor)):
            pass
        if "error" in answer:
            raise GuestError(answer["error"])
        return answer["return"]

    def _command(self, agent, monitor):
        start = initramfs.build(self.directory, self.module_files, self.folders)
        words = [
            *("setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot"),
            # Never KVM: inside a virtual machine, /dev/kvm can open and then run no guest.
            *("-machine", "q35", "-accel", "tcg", "-m", "768"),
            *("-nic", "none", "-display", "none", "-device", "intel-iommu,intremap=off"),
            *("-kernel", self.kernel, "-initrd", start),
            *("-append", f"intel_iommu=on iommu=pt {KERNEL_OPTIONS}"),
            *("-serial", f"file:{self.console}", "-chardev", f"socket,id=agent,fd={agent}", "-serial", "chardev:agent"),
            *("-chardev", f"socket,id=monitor,fd={monitor}", "-mon", "monitor,mode=control"),
        ]
        for number, folder in enumerate(self.folders):
            share = f"local,path={folder},mount_tag=share{number},security_model=none,readonly=on,multidevs=remap"
            words += ["-virtfs", share]
        return [str(word) for word in (*words, *self.devices)]

    def _kill(self):
        self._qemu.kill()
        self._qemu.wait()


class Line:
    """One JSON document a line."""

    def __init__(self, connection):
        connection.settimeout(600)
        self._connection, self._reader = connection, connection.makefile("rb")

    def send(self, document):
        self._connection.sendall(json.dumps(document).encode() + b"\n")

    def receive(self):
        return json.loads(self._reader.readline())

    def close(self):
        self._reader.close()
        self._connection.close()


def require_guest():
    if MARK not in Path("/proc/cmdline").read_text().split():
        raise GuestError("This works on devices, and runs only inside the test guest.")


def _shell(script):
    require_guest()
    done = subprocess.run(["sh", "-ec", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise GuestError(f"{script}\nexited with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def _outermost(folders):
    return sorted({folder for folder in folders if not set(folder.parents) & set(folders)})
