"""The guest's root file system: busybox, kernel modules, and mount points for this machine's folders."""

import lzma
import shlex
import shutil
import subprocess
import sys

from tests.environment import ROOT, unpacked

_INIT = """#!/boot/busybox sh
set -e
/boot/busybox --install -s /boot/bin
export PATH=/boot/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
# A module for a CPU feature that the guest lacks does not load, and is not needed.
for module in /boot/modules/*; do insmod $module || true; done
{mounts}
export PATH=/usr/sbin:/usr/bin:/boot/bin HOME=/root
{start}
"""
AGENT = f"{shlex.quote(sys.executable)} -B -m tests.guest.agent"
_RUN_AGENT = f"cd {shlex.quote(str(ROOT))}\n{AGENT}"
# Seen from a user namespace, programs such as mount are setuid to nobody.
_MOUNT = "mount -t 9p -o ro,nosuid,trans=virtio,version=9p2000.L,cache=loose,msize=262144 share{} {}"


def build(directory, module_files, folders, start=_RUN_AGENT):
    """`start` is the shell that runs once the folders are mounted."""
    tree = directory / "initramfs"
    for name in ("boot/bin", "boot/modules", "dev", "etc", "mnt", "proc", "root", "run", "sys", "tmp", "var"):
        (tree / name).mkdir(parents=True)
    for folder in folders:
        (tree / folder.relative_to("/")).mkdir(parents=True, exist_ok=True)
    for name in ("bin", "sbin", "lib", "lib64"):
        (tree / name).symlink_to(f"usr/{name}")
    (tree / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (tree / "etc/group").write_text("root:x:0:\n")
    busybox = max(unpacked("busybox-static").glob("**/bin/busybox"), key=lambda path: path.lstat().st_size)
    shutil.copy(busybox, tree / "boot/busybox")
    for number, path in enumerate(module_files):
        (tree / f"boot/modules/{number:03}-{path.name.partition('.')[0]}.ko").write_bytes(_uncompressed(path))
    mounts = "\n".join(_MOUNT.format(number, shlex.quote(str(folder))) for number, folder in enumerate(folders))
    (tree / "init").write_text(_INIT.format(mounts=mounts, start=start))
    (tree / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*"))).encode()
    archive = directory / "initramfs.cpio"
    archive.write_bytes(_output(busybox, "cpio", "-o", "-H", "newc", "-R", "0:0", input=names, cwd=tree))
    return archive


def _uncompressed(path):
    if path.suffix == ".zst":
        return _output("zstd", "--decompress", "--stdout", path)
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def _output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout
