"""The code of older releases. It goes before the lab's environment on PYTHONPATH, and borrows the rest from it."""

import hashlib
import shutil
from pathlib import Path

from .. import CACHE, ROOT, ensure, locked, uv

RELEASES = ("2024.1", "2024.2", "2025.1", "2025.2", "2026.1", "2026.2")
OLDEST, NEWEST = RELEASES[0], RELEASES[-1]


def code_of(service, release):
    """The folder with the packages of SERVICE-RELEASE.txt. None for the newest, which the lab has itself."""
    if release == NEWEST:
        return None
    pins, home = Path(__file__).with_name(f"{service}-{release}.txt"), CACHE / "older" / f"{service}-{release}"
    stamp, wanted = home / "built-from", hashlib.sha256(pins.read_bytes()).hexdigest()
    python = ensure("lab")
    with locked(home.name):
        if not (stamp.exists() and stamp.read_text() == wanted):
            print(f"Installing {pins.relative_to(ROOT)} into {home.relative_to(ROOT)}", flush=True)
            shutil.rmtree(home, ignore_errors=True)
            uv("pip", "install", "--python", python, "--no-deps", "--target", home, "--requirements", pins)
            stamp.write_text(wanted)
    return home
