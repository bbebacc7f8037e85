"""python -m tests.node up FOLDER | in FOLDER COMMAND...: a node that stays until this is ended, and a way into it."""

import os
import signal
import sys
import time
from pathlib import Path

from tests.environment import SetupError

from . import NodeError
from .container import Container
from .host import started


def up(folder):
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise NodeError(f"{folder} is not empty. Remove it, or name another folder.")
    began = time.monotonic()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with started(folder, lambda message: print(f"[{time.monotonic() - began:3.0f} s] {message}", flush=True)):
        print(f"Ready. Tests use this node with NODE={folder}. To end it: Ctrl-C, or kill {os.getpid()}", flush=True)
        signal.pause()


def enter(folder, *words):
    login = {"OS_CLIENT_CONFIG_FILE": folder / "lab/clouds.yaml", "OS_CLOUD": "lab"}
    command = Container(folder).command(*words or ["bash"], TERM=os.environ.get("TERM", "dumb"), **login)
    os.execvp(command[0], command)


try:
    {"up": up, "in": enter}[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
except (NodeError, SetupError) as error:
    sys.exit(str(error))
