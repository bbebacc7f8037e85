"""Debian and Ubuntu packages that some tests need. Each is named before it is installed, and starts no daemon."""

import os
import shutil
import subprocess
from pathlib import Path

from . import SetupError, locked, run

BROKER = ("rabbitmq-server",)
JAVA = ("default-jre-headless",)
GUEST = ("qemu-system-x86", "kmod", "zstd")
NVME = ("nvme-cli", "dmsetup", "e2fsprogs", "fdisk")
ALL = (*BROKER, *JAVA, *GUEST, *NVME)

# Package scripts ask this file before they start a service, and 101 means no.
_POLICY = Path("/usr/sbin/policy-rc.d")
_INSTALL = f"""
set -e
if [ ! -e {_POLICY} ]; then
    trap 'rm -f {_POLICY}' EXIT
    printf '#!/bin/sh\\nexit 101\\n' > {_POLICY} && chmod +x {_POLICY}
fi
export DEBIAN_FRONTEND=noninteractive
apt-get -qq update
apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"
"""


def require(*packages):
    """For programs that must be in their usual place. Needs root or sudo, unless they are installed already."""
    with locked("apt"):
        missing = [name for name in packages if not _is_installed(name)]
        if not missing:
            return
        if not shutil.which("apt-get") or (os.geteuid() and not shutil.which("sudo")):
            raise SetupError(f"These system packages are needed: {' '.join(missing)}. Install them as root.")
        print(f"Installing the system packages {' '.join(missing)} (no daemon is started)", flush=True)
        run(*(["sudo"] if os.geteuid() else []), "sh", "-c", _INSTALL, "sh", *missing)


def _is_installed(package):
    if not shutil.which("dpkg-query"):
        return False
    status = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status}", package], capture_output=True, text=True)
    return status.stdout == "installed"
