"""The only code that changes a domain, or its file for fw_cfg."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from ...errors import RackwrightError
from ...files.durable import write_bytes
from .fw_cfg import QemuFiles, with_file
from .model import FileWrite, TagsWrite, Write
from .stored import NAMESPACE, PREFIX


def perform(write: Write, qemu: QemuFiles) -> None:
    if isinstance(write, TagsWrite):
        write.domain.set_metadata(PREFIX, NAMESPACE, write.xml, live=write.live, config=not write.live)
    elif isinstance(write, FileWrite):
        _write_content(qemu.on_host(write.path), write.after)
    else:
        write.domain.redefine(partial(with_file, path=write.path))


def _write_content(path: Path, content: object) -> None:
    """Readable by all, whatever the umask, because QEMU has a user of its own."""
    try:
        for folder in reversed([folder for folder in path.parents if not folder.exists()]):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
        write_bytes(path, f"{json.dumps(content, indent=2)}\n".encode(), 0o644)
    except OSError as error:
        raise RackwrightError(f"Could not write {path}: {error.strerror}. Check fw_cfg_dir, and your rights.") from None
