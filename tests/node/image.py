"""A guest that Nova can boot: the test guest's kernel, and a disk made of this machine's systemd, udev and Python.

It has no cloud-init and no network manager, so it sends nothing by itself. Commands reach it through qemu-ga.
"""

import hashlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.environment import CACHE, locked, run, unpacked
from tests.guest import KERNEL_OPTIONS, domain, initramfs, kernel

COMMAND_LINE = f"{KERNEL_OPTIONS} systemd.show_status=no scsi_mod.scan=sync"
NETWORK_SCRIPT = "/etc/network.sh"
_PACKAGES = (
    "systemd",
    "udev",
    "iproute2",
    "ethtool",
    "curl",
    "coreutils",
    "util-linux",
    "mount",
    "dash",
    "grep",
    "sed",
)
_BUSES = ("virtio_pci", "virtio_blk", "virtio_net", "virtio_console", "virtio_scsi", "sym53c8xx", "ata_piix", "ahci")
_MODULES = (*_BUSES, "sd_mod", "sr_mod", "crc32c", "ext4", "isofs", "vfat", "nls_cp437", "nls_ascii", "nls_utf8")
# The rules are there before any link is up, so not even a mistake in a test can reach a real metadata service.
_START = f"""
until disk=$(findfs LABEL=guest); do sleep 1; done
mount -t ext4 $disk /mnt
mount --move /dev /mnt/dev
chroot /mnt /bin/ip rule add to 169.254.169.254 prohibit
chroot /mnt /bin/ip -6 rule add to fe80::a9fe:a9fe prohibit
export {domain.SYSTEMD_PATHS}
exec switch_root /mnt {domain.SYSTEMD}
"""
_AGENT = """[Unit]
Wants=network.service
After=multi-user.target network.service
[Service]
Environment=HOME=/root
ExecStart=sh -c 'exec qemu-ga --statedir /run --path /dev/vport*'
"""
_NETWORK = f"""[Unit]
After=network-pre.target
Before=network.target network-online.target
[Service]
Type=oneshot
ExecStart=udevadm settle
ExecStart=sh {NETWORK_SCRIPT}
"""
_FILES = {
    "etc/base-units/network.service": _NETWORK,
    NETWORK_SCRIPT.lstrip("/"): "",
    "usr/sbin/shutdown": "#!/bin/sh\nsync\nexec busybox poweroff -f\n",  # what qemu-ga calls
}


def built():
    """The folder with `kernel`, `initramfs.cpio` and `root.qcow2`."""
    recipe = b"".join(Path(source).read_bytes() for source in (__file__, domain.__file__, initramfs.__file__))
    home = CACHE / "node-guest" / hashlib.sha256(recipe + COMMAND_LINE.encode()).hexdigest()[:16]
    with locked("node-guest"):
        if not home.exists():
            home.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                _build(Path(scratch)).rename(home)
    return home


def _build(scratch):
    made, root = scratch / "made", scratch / "root"
    made.mkdir()
    image, modules = kernel.with_modules(_MODULES)
    shutil.copy(image, made / "kernel")
    shutil.move(initramfs.build(scratch, modules, [], _START), made)
    domain.write_system(root, _AGENT)
    for name in ("dev", "mnt", "proc", "root", "run", "sys", "tmp", "var"):
        (root / name).mkdir()
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    _add_programs(root)
    shutil.copy(scratch / "initramfs/boot/busybox", root / "usr/bin")
    for name, text in _FILES.items():
        (root / name).write_text(text)
    (root / "usr/sbin/shutdown").chmod(0o755)
    run("/sbin/mke2fs", "-q", "-t", "ext4", "-L", "guest", "-d", root, scratch / "root.raw", "400M")
    run("qemu-img", "convert", "-O", "qcow2", scratch / "root.raw", made / "root.qcow2")
    return made


def _add_programs(root):
    python = Path("/usr/bin/python3").resolve()
    unused = shutil.ignore_patterns("test", "config-*", "sitecustomize.py", "*.opt-?.pyc")
    library = shutil.copytree(f"/usr/lib/{python.name}", root / "usr/lib" / python.name, ignore=unused)
    run(python, "-m", "compileall", "-q", library)  # or the emulated CPU does it
    listed = [Path(line) for line in run("dpkg", "--listfiles", *_PACKAGES).splitlines()]
    for path in (*listed, python, Path("/usr/bin/python3"), Path("/usr/bin/sh")):
        if re.match("/(usr/)?(s?bin|lib)/", str(path)) and path.is_file():
            shutil.copy2(path, _free_place(root, path), follow_symlinks=False)
    shutil.copy(next(unpacked("qemu-guest-agent").rglob("sbin/qemu-ga")), root / "usr/sbin")
    programs = [path for path in root.rglob("*") if not path.is_symlink() and path.is_file() and _is_elf(path)]
    needs = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout  # fails if one is static
    for path in map(Path, set(re.findall(r"(/\S+) \(0x", needs))):
        if not path.is_relative_to(root):
            shutil.copy(path, _free_place(root, path))


def _free_place(root, path):
    """A link that is there already could lead out of the tree."""
    place = root / path.parent.resolve().relative_to("/") / path.name
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    return place


def _is_elf(path):
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"
