"""python -m tests.lab up | down: the lab that stays running, in .lab."""

import fcntl
import os
import shutil
import signal
import sys
import time

from tests.environment import ROOT, SetupError
from tests.environment.older import NEWEST

from . import Lab, LabError
from .services import SERVICES

HOME = ROOT / ".lab"


def up(owner):
    if not _take(owner):
        print("The lab is already running.")
        return
    for leftover in ("etc", "state", "logs"):
        shutil.rmtree(HOME / leftover, ignore_errors=True)
    (HOME / "access.log").unlink(missing_ok=True)
    started, announce = os.pipe()
    if os.fork():
        os.close(announce)
        sys.exit(0 if os.read(started, 1) else 1)
    _supervise(owner, announce)


def down(owner):
    if _take(owner):
        print("The lab is not running.")
        return
    # The lock is held, so the recorded process is the supervisor and no stranger with a reused id.
    owner.seek(0)
    os.kill(int(owner.read()), signal.SIGTERM)
    fcntl.flock(owner, fcntl.LOCK_EX)
    print("The lab is stopped.")


def _supervise(owner, announce):
    owner.truncate(0)
    print(os.getpid(), file=owner, flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    began = time.monotonic()

    def progress(message):
        print(f"[{time.monotonic() - began:3.0f} s] {message}", flush=True)

    periodic = {"nova": {"DEFAULT": {"update_resources_interval": 0}}}  # Nova's default, which the tests turn off
    with Lab(HOME, progress, periodic, release=os.environ.get("RELEASE") or NEWEST) as lab:
        print("Starting the lab.", flush=True)
        lab.start(*SERVICES)
        print(f"Nova's metadata API is at 127.0.0.1:{lab.metadata_port}, with the secret {lab.metadata_secret}")
        print(f"export OS_CLIENT_CONFIG_FILE='{lab.clouds_file}' OS_CLOUD=lab", flush=True)
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.write(announce, b"!")
        signal.pause()


def _take(owner):
    try:
        fcntl.flock(owner, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


HOME.mkdir(exist_ok=True)
try:
    with open(HOME / "supervisor.pid", "a+") as pid_file:
        {"up": up, "down": down}[sys.argv[1]](pid_file)
except (LabError, SetupError) as error:
    sys.exit(str(error))
