"""EDPM's own cleaner, which erases and releases the same devices as we do, and knows of neither our lock nor a hold."""

from __future__ import annotations

import os
from pathlib import Path

from ....codes import Code
from ....findings import Finding

_UNIT = "etc/systemd/system/edpm_nova_nvme_cleaner.service"
_QUADLET = "etc/containers/systemd/edpm_nova_nvme_cleaner.container"


def rival_cleaners(root: Path) -> list[Finding]:
    """One that is only stopped counts, since it starts with the host. A masked one does not."""
    unit = root / _UNIT
    if os.path.realpath(unit) == os.devnull:
        return []
    found = next(filter(os.path.exists, (unit, root / _QUADLET)), None)
    text = (
        f"EDPM's nova_nvme_cleaner is installed ({found}). It erases and releases burned devices whatever is on hold, "
        "and could give one to a tenant in the middle of our erase, so we clean and release none on this host. "
        "Deploy with edpm_nova_enable_nvme_cleaner: false, or leave the cleaning to it and give the host no profile."
    )
    return [Finding(Code.RIVAL_CLEANER, None, text)] if found else []
