"""What a tag is called in a path, in udev's database and on a NIC. Users depend on these, so they never change."""

from __future__ import annotations

import base64
import hashlib
import re

LINK_FOLDER = "disk/by-role"
NIC_PREFIX = "role-"
# udev escapes a link once more to name a file of its own, and that must fit into 255 bytes.
_LONGEST_LINK = 120
# A leading dot or dash would hide the link or make it an option, and Ansible drops keys that start with _ansible.
_NOT_PLAIN = re.compile(r"^[._-]|-(?=part[0-9]+\Z)|[^A-Za-z0-9._-]")


def link_name(tag: str) -> str:
    """Escaped as in /dev/disk/by-label. It never ends like a partition's link, and only a shortened one holds a +."""
    name = _NOT_PLAIN.sub(lambda found: "".join(f"\\x{byte:02x}" for byte in found[0].encode()), tag)
    return name if len(name) <= _LONGEST_LINK else f"{_letters(tag)}+{digest(tag)}"


def link_path(tag: str, partition: str | None = None) -> str:
    return f"/dev/{LINK_FOLDER}/{link_name(tag)}{f'-part{partition}' if partition else ''}"


def udev_tag(tag: str) -> str:
    """udev silently drops a tag with any other character."""
    return f"role-{tag}" if re.fullmatch(r"[A-Za-z0-9_-]+", tag) else f"role_{digest(tag)}"


def nic_name(tag: str) -> str:
    """At most 15 characters, which is too few to rule out a clash. The caller has to look for one."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,10}", tag):
        return f"{NIC_PREFIX}{tag}"
    return f"{NIC_PREFIX}{_letters(tag)[:3]}+{digest(tag)[:6]}"


def digest(text: str) -> str:
    return base64.b32encode(hashlib.sha256(text.encode()).digest()).decode().lower()[:32]


def _letters(tag: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", tag)
