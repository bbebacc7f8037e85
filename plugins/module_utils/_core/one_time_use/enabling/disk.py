"""Nova's files on the host: reading them, and replacing one."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...errors import InputError, RackwrightError
from ...files.durable import sync_folder
from ...files.limits import MAX_BYTES, too_large
from .ini import Ini

# The kernel derives these from the content.
_NOT_COPIED = ("security.ima", "security.evm")


def is_missing(path: str) -> bool:
    """Unlike os.path.exists, it does not take a folder that may not be entered for an empty one."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def read(path: str) -> Ini:
    content = _content(path)
    try:
        return Ini(path, content.decode())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line} is not UTF-8, so Nova cannot read it. Save the file as UTF-8.") from None


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Two runs take turns. The folder is locked, because the file itself is replaced."""
    try:
        handle = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        raise _unreadable(path, error) from None
    try:
        with suppress(OSError):  # NFS has no such lock; replace() still compares
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def refuse_hard_links(path: str) -> None:
    if os.stat(path).st_nlink > 1:
        raise InputError(f"{path} has another hard link, which would keep the old text. Make that a symbolic link.")


def replace(old: Ini, new: Ini) -> None:
    """In one step, and behind any symbolic link."""
    target = os.path.realpath(old.source)
    folder, draft = os.path.dirname(target), None
    try:
        # Only its owner can read the draft, and Nova passes over its name.
        handle, draft = tempfile.mkstemp(".draft", ".pci-", folder)
        with open(handle, "wb") as file:
            file.write(new.text.encode())
            file.flush()
            _copy_attributes(target, handle)
            os.fsync(handle)
        if _content(old.source) != old.text.encode():
            raise RackwrightError(f"Something else changed {old.source} just now, so nothing was written. Run again.")
        os.replace(draft, target)
        draft = None
    except OSError as error:
        mounted = error.errno == errno.EBUSY
        fix = "Give the path that it is mounted from." if mounted else "Use become, and check that its disk has room."
        raise RackwrightError(f"{old.source} cannot be replaced ({error.strerror}), and is as it was. {fix}") from None
    finally:
        if draft:
            with suppress(OSError):
                os.unlink(draft)
    with suppress(OSError):  # the file is in place, and not every file system can sync a folder
        sync_folder(folder)


def _content(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a regular file. Give the path of nova-compute's configuration file.")
        if status.st_size > MAX_BYTES:
            raise too_large(path)
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: str, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        return InputError(f"{path} cannot be read ({error.strerror}). Use become.")
    return InputError(f"{path} cannot be read ({error.strerror}). Give a file that nova-compute reads, or create it.")


def _copy_attributes(source: str, handle: int) -> None:
    """The owner, the mode, and the extended attributes, which hold the SELinux label and the ACL."""
    status = os.stat(source)
    os.fchown(handle, status.st_uid, status.st_gid)
    wanted, found = _attributes(source), _attributes(handle)
    if "system.posix_acl_access" in found.keys() - wanted.keys():  # inherited from the folder
        os.removexattr(handle, "system.posix_acl_access")
    for name, value in wanted.items():
        if found.get(name) != value:
            os.setxattr(handle, name, value)
    os.fchmod(handle, stat.S_IMODE(status.st_mode))


def _attributes(file: str | int) -> dict[str, bytes]:
    try:
        return {name: os.getxattr(file, name) for name in os.listxattr(file) if name not in _NOT_COPIED}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
