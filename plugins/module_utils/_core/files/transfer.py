"""Carry files from the controller to a module in one string, which Ansible neither walks nor templates."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Mapping, Sequence

Files = Mapping[str, Sequence[tuple[str, bytes]]]  # option -> (file name, content)


def pack(files: Files) -> str:
    texts = {option: [(name, data.decode("latin-1")) for name, data in pairs] for option, pairs in files.items()}
    return base64.b64encode(zlib.compress(json.dumps(texts).encode(), 1)).decode()


def unpack(packed: str | None) -> Files:
    texts = json.loads(zlib.decompress(base64.b64decode(packed))) if packed else {}
    return {option: [(name, text.encode("latin-1")) for name, text in pairs] for option, pairs in texts.items()}
