"""Replace Nova's file, and keep all about it but its text."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...errors import InputError, RackwrightError
from ...files.durable import drafted, open_draft
from ...files.locks import locked
from .files import content_of, unreadable

# The kernel derives these from the content.
_NOT_COPIED = ("security.ima", "security.evm")


@contextmanager
def editing(path: str, *, is_folder: bool = False) -> Iterator[None]:
    """Two runs take turns. The folder is locked, because the file itself is replaced."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(path if is_folder else os.path.dirname(os.path.realpath(path)), create=False))
        except OSError as error:
            if error.filename:  # otherwise it is NFS, which has no such lock. write() still compares
                raise unreadable(path, error) from None
        yield


def write(path: str, old: str, new: str, *, check_mode: bool) -> None:
    """In one step, and behind any symbolic link."""
    target = os.path.realpath(path)
    if os.stat(target).st_nlink > 1:
        raise InputError(f"{path} has another hard link, which would keep the old text. Make that a symbolic link.")
    if check_mode:
        return
    try:
        with drafted(Path(target)) as draft, open_draft(draft) as file:
            file.write(new.encode())
            file.flush()
            _copy_attributes(target, file.fileno())
            if content_of(path) != old.encode():
                raise RackwrightError(f"Something else changed {path} just now, so nothing was written. Run again.")
    except OSError as error:
        mounted = error.errno == errno.EBUSY
        fix = "Give the path that it is mounted from." if mounted else "Use become, and check that its disk has room."
        raise RackwrightError(f"{path} cannot be replaced ({error.strerror}), and is as it was. {fix}") from None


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
