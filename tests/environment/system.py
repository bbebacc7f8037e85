"""Debian and Ubuntu packages that some tests need. Each is named before it is installed, and starts no daemon."""

import os
import shutil
import subprocess
from pathlib import Path

from . import HOMES, SetupError, ensure, locked, run, uv

BROKER = ("rabbitmq-server",)
JAVA = ("default-jre-headless",)
GUEST = ("qemu-system-x86", "kmod", "zstd")
NVME = ("nvme-cli", "dmsetup", "e2fsprogs", "fdisk")
LIBVIRT = ("libvirt-daemon", "libvirt-daemon-driver-qemu", "qemu-system-x86", "qemu-utils")
LIBVIRT_BINDING = ("libvirt-dev", "pkg-config", "gcc", "python3-dev")
UDEV = ("udev", "iproute2")
DRIVE_IMAGES = ("xorriso", "mtools", "dosfstools")
DATAPATH = ("openvswitch-switch", "haproxy", "iproute2", "ethtool", "openssl")
UNITS = ("systemd",)
BROWSER = ("chromium",)
_ONLY_NODE = ("libvirt-clients", "conntrack", "curl", "e2fsprogs", "python3")
NODE = (*BROKER, *GUEST, *LIBVIRT, *LIBVIRT_BINDING, *UDEV, *DRIVE_IMAGES, *DATAPATH, *UNITS, *_ONLY_NODE)
ALL = (*NODE, *JAVA, *NVME, *BROWSER)
LIBVIRT_PYTHON = "libvirt-python==11.10.0"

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
        missing = [name for name in dict.fromkeys(packages) if not _is_installed(name)]
        if not missing:
            return
        if not shutil.which("apt-get") or (os.geteuid() and not shutil.which("sudo")):
            raise SetupError(f"These system packages are needed: {' '.join(missing)}. Install them as root.")
        print(f"Installing the system packages {' '.join(missing)} (no daemon is started)", flush=True)
        run(*(["sudo"] if os.geteuid() else []), "sh", "-c", _INSTALL, "sh", *missing)


def require_libvirt_python(environment="dev"):
    """It has no wheel, and its build needs system packages. So it is not among the pins, which need no root."""
    python = ensure(environment)
    with locked("libvirt-python"):
        if not any(HOMES[environment].glob("lib/*/site-packages/libvirt.py")):
            require(*LIBVIRT_BINDING)
            print(f"Building {LIBVIRT_PYTHON} into {HOMES[environment].name}", flush=True)
            uv("pip", "install", "--python", python, "--compile-bytecode", LIBVIRT_PYTHON)
    return python


def host_python():
    """The Python of a managed host in the tests. With OLDEST_HOSTS set, it is the oldest that one may have."""
    return str(require_libvirt_python("host" if os.environ.get("OLDEST_HOSTS") else "dev"))


def _is_installed(package):
    if not shutil.which("dpkg-query"):
        return False
    status = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status}", package], capture_output=True, text=True)
    return status.stdout == "installed"
