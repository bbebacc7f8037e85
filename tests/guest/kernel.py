"""The distribution's own kernel, unpacked and never installed."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from tests.environment import CACHE, SetupError, locked, run, unpacked

_HOME = CACHE / "guest-kernel"
_PATH = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}


def with_modules(names):
    """The kernel's file, and the files of these modules and of what they need, in loading order."""
    with locked("guest-kernel"):
        if not _HOME.exists():
            _assemble()
    (modules,) = (_HOME / "lib/modules").iterdir()
    options = ["--dirname", _HOME, "--set-version", modules.name, "--config", os.devnull]
    lines = run("modprobe", *options, "--show-depends", "--all", *names, env=_PATH).splitlines()
    files = dict.fromkeys(Path(line.split()[1]) for line in lines if line.startswith("insmod "))
    return _HOME / "vmlinuz", list(files)


def _assemble():
    """Ubuntu spreads a kernel over three packages, and depmod needs the modules in one tree."""
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        tree = Path(scratch, "tree")
        (tree / "lib/modules").mkdir(parents=True)
        for files in map(unpacked, _packages(Path(scratch))):
            for image in files.glob("boot/vmlinuz-*"):
                shutil.copyfile(image, tree / "vmlinuz")
            for modules in (*files.glob("lib/modules/*"), *files.glob("usr/lib/modules/*")):
                target = tree / "lib/modules" / modules.name
                shutil.copytree(modules, target, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
        (modules,) = (tree / "lib/modules").iterdir()
        run("depmod", "--basedir", tree, modules.name, env=_PATH)
        tree.rename(_HOME)


def _packages(scratch):
    """Their names hold the kernel's version, so they are taken from what the unversioned package depends on."""
    (scratch / "partial").mkdir()
    private = ["-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}"]
    run("apt-get", "-qq", *private, "-o", "APT::Update::Post-Invoke::=", "update")
    is_ubuntu = "ubuntu" in Path("/etc/os-release").read_text().lower()
    wanted, found = ["linux-image-generic" if is_ubuntu else "linux-image-amd64"], []
    while wanted:
        needs = run("apt-cache", *private, "depends", "--important", wanted.pop(), env={**os.environ, "LC_ALL": "C"})
        names = re.findall(r"^  Depends: (linux-(?:image|binary|modules|modules-extra)-\d\S+)", needs, re.MULTILINE)
        wanted += [name for name in names if name not in found]
        found = list(dict.fromkeys(found + names))
    if not found:
        raise SetupError("apt offers no kernel for the test guest. It needs Debian's or Ubuntu's main archive.")
    return found
