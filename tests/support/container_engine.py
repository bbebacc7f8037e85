"""A stand-in for the commands docker and podman. It runs the real program, with what makes an engine awkward.

Without -i the program gets no input. It gets no signal, and outlives this process. It has a PATH of its own.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path


def refuse(text):
    print(text, file=sys.stderr)
    sys.exit(125 if engine == "podman" else 1)


def container_named(name):
    state = Path(sys.argv[0]).with_suffix(".json")
    if not state.exists():
        refuse("dial unix /run/docker.sock: connect: no such file or directory")
    containers = json.loads(state.read_text())
    return containers.get(name) or refuse(f"Error: {'no' if engine == 'podman' else 'No'} such container: {name}")


def pass_input(sink):
    with suppress(OSError), sink:
        while data := os.read(0, 65536):
            sink.write(data)
            sink.flush()


def execute(words):
    interactive = words[0] == "-i"
    name, *command = words[interactive:]
    if not container_named(name)["State"]["Running"]:
        refuse(f"Error: container {name} is not running")
    given = subprocess.PIPE if interactive else subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=given, env={"PATH": "/usr/bin:/bin"}, start_new_session=True)
    if interactive:
        threading.Thread(target=pass_input, args=[child.stdin], daemon=True).start()
    os._exit(child.wait())


if __name__ == "__main__":
    engine = Path(sys.argv[0]).name
    if sys.argv[1:3] == ["container", "inspect"]:
        print(json.dumps([container_named(sys.argv[3])]))
    elif sys.argv[1] == "exec":
        execute(sys.argv[2:])
    else:
        refuse(f"unknown command {sys.argv[1]}")
