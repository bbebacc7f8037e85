"""The rules of a role tag, which hold on a cloud, on a hypervisor and in a guest."""

from __future__ import annotations

from ..codes import Code
from ..findings import Finding
from ..values import shown

LONGEST_TAG = 60


def tag_faults(tag: str) -> list[Finding]:
    """Nova's rule. It allows dots, spaces, quotes and control characters, so whoever shows a tag has to encode it."""
    if not 1 <= len(tag) <= LONGEST_TAG:
        text = f"the tag {shown(tag)} has {len(tag)} characters. Give it 1 to {LONGEST_TAG}."
        return [Finding(Code.INVALID_TAG, "tag", text)]
    if "," in tag or "/" in tag:
        text = f"the tag {shown(tag)} holds a comma or a slash, which Nova refuses. Use a dash."
        return [Finding(Code.INVALID_TAG, "tag", text, tag.replace(",", "-").replace("/", "-"))]
    return []
