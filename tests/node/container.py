"""The node's namespaces, as seen from outside."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

from tests.environment import ROOT, SetupError
from tests.support.compute_host import until

from . import NodeError

# The capabilities that reach past every namespace.
DROPPED = "-mknod,-sys_boot,-sys_module,-sys_rawio,-sys_time,-syslog"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_CLONE_NEWNET = 0x40000000


def require_root():
    if os.geteuid():
        raise SetupError("The compute node needs root, to make its namespaces. Run this with sudo.")


@contextlib.contextmanager
def sealed(folder, files):
    """The container runs until the block or this process ends. `files` has the text of each path in it."""
    if folder.parts[1] in ("etc", "run", "usr", "var"):
        raise SetupError(f"The node has a /{folder.parts[1]} of its own, so it cannot work in {folder}. Use /tmp.")
    for name, text in (files | {"/run/node": str(folder)}).items():
        path = folder / "files" / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
    command = ["unshare", "--mount", "--cgroup", "bash", Path(__file__).with_name("seal.sh"), "keep", folder]
    with (
        open(folder / "seal.log", "w") as log,
        # In a session of its own, so that it still tidies up after Ctrl-C.
        subprocess.Popen(
            command, env={"DROPPED": DROPPED}, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        ) as keeper,
    ):

        def is_up():
            if keeper.poll() is not None:
                raise NodeError(f"The node did not start:\n{(folder / 'seal.log').read_text()}")
            with contextlib.suppress(NodeError):
                return Container(folder).path("/run/systemd/private").exists()

        until(is_up, 300, pause=0.1)
        yield


class Container:
    def __init__(self, folder):
        self.folder = folder
        try:
            self.pid = int((folder / "pid").read_text())
            is_ours = self.path("/run/node").read_text() == str(folder)
        except (OSError, ValueError):
            is_ours = False
        if not is_ours:
            raise NodeError(f"No node runs in {folder}. Start one with: python -m tests.node up {folder}")

    def path(self, inside):
        """A path of the node, for use outside."""
        return Path(f"/proc/{self.pid}/root{inside}")

    def command(self, *words, **variables):
        """Nothing of the caller's environment goes along."""
        usual = {"PATH": PATH, "HOME": "/var/lib/operator", "LANG": "C.UTF-8"}
        settings = (f"{name}={value}" for name, value in (usual | variables).items())
        enter = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--pid", "--uts", "--ipc"]
        inside = ["setpriv", f"--bounding-set={DROPPED}", "env", "-i", f"--chdir={ROOT}", *settings]
        return [*enter, *inside, *map(str, words)]

    def run(self, *words, input="", **variables):
        done = subprocess.run(self.command(*words, **variables), input=input, capture_output=True, text=True)
        if done.returncode:
            raise NodeError(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def sh(self, script):
        return self.run("sh", "-ec", script).strip()

    @contextlib.contextmanager
    def network(self):
        """Moves this thread into the node's network, with the threads and processes that it then starts."""
        with open("/proc/thread-self/ns/net") as own, open(f"/proc/{self.pid}/ns/net") as inner:
            _join(inner)
            try:
                yield
            finally:
                _join(own)


def _join(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "setns failed")
