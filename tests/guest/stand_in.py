"""A stand-in for the nvme program, inside the guest, for what QEMU does not emulate and for drives that lie.

It answers the calls that a test names with a piece of shell, and hands all others to the real program.
"""

import os
import shutil
import struct
import subprocess
from pathlib import Path

from . import require_guest
from .cleaning import controller

HOME = Path("/run/stand-in")
# A read is named by its opcode and its first command word, and any other call by its subcommand.
NAMESPACE, CONTROLLER, ATTACHED, ALLOCATED = "6-0", "6-1", "6-2", "6-16"
HEALTH, SANITIZE_LOG = "2-8355842", "2-8355969"
_SANITIZE_STATES = {"never": 0, "done": 1, "running": 2, "failed": 3}
_PROGRAM = f"""#!/bin/sh
nvme=/usr/sbin/nvme controller=$2 call=$1
cd {HOME}
if [ $1 = admin-passthru ]; then call=${{3#*=}}-${{5#*=}}; else echo "$@" >> calls; fi
# QEMU lacks the command. That it says so shows that the real program took the options and sent it.
sent() {{ $nvme "$@" 2>&1 | grep -qi opcode || exit 1; }}
rejected() {{ echo "NVMe status: $1" >&2; exit 1; }}
if [ -e $call.sh ]; then . ./$call.sh; elif [ -e $call.bin ]; then exec cat $call.bin; else exec $nvme "$@"; fi
"""


def install(address, scripts=None, patches=None, sanitize=()):
    """`patches` has [offset, format, value] by call. `sanitize` has the [state, shell] of each look at that log.

    A patch named CALL.LATER lies ready as CALL.LATER.bin, for a script to move into place.
    """
    require_guest()
    HOME.mkdir()
    for call, changes in (patches or {}).items():
        data = bytearray(_real_answer(address, call))
        for offset, layout, value in changes:
            struct.pack_into(layout, data, offset, value)
        (HOME / f"{call}.bin").write_bytes(data)
    for number, (state, shell) in enumerate(sanitize):
        (HOME / f"state{number}.bin").write_bytes(struct.pack("<HH508x", 0x8000, _SANITIZE_STATES[state]))
        last = number == len(sanitize) - 1
        (HOME / f"state{number}.sh").write_text(
            f"({shell or ':'}) >&2; cat state{number}.bin; {'' if last else 'rm $1'}"
        )
    defaults = {SANITIZE_LOG: "set -- state*.sh; . ./$1", "sanitize": 'sent "$@"'}
    for call, shell in (defaults | (scripts or {})).items():
        (HOME / f"{call}.sh").write_text(shell)
    (HOME / "calls").touch()
    (HOME / "nvme").write_text(_PROGRAM)
    (HOME / "nvme").chmod(0o755)
    os.environ["PATH"] = f"{HOME}:{os.environ['PATH']}"


def calls():
    """Those that change the drive, without the controller's name."""
    lines = (line.split() for line in (HOME / "calls").read_text().splitlines())
    return [" ".join([command, *options]) for command, _, *options in lines if command != "ns-rescan"]


def remove():
    require_guest()
    shutil.rmtree(HOME, ignore_errors=True)
    os.environ["PATH"] = os.environ["PATH"].removeprefix(f"{HOME}:")


def _real_answer(address, call):
    opcode, word = call.partition(".")[0].split("-")
    nsid, size = (0, 4096) if opcode == "6" else (0xFFFFFFFF, 512)
    options = [f"--opcode={opcode}", f"--cdw10={word}", f"--namespace-id={nsid}", f"--data-len={size}", "-r", "-b"]
    return subprocess.run(["nvme", "admin-passthru", controller(address), *options], capture_output=True).stdout
