"""The lab's Cinder, with a sparse file behind each volume. Its first line is the volume's name."""

import os
from pathlib import Path

from cinder_all_in_one import application

# isort: split
from volume_driver import LabDriver

__all__ = ["application"]

FILES = Path("volumes").resolve()


def _connect(driver, volume, connector, **options):
    path = FILES / volume.id
    if not path.exists():
        path.write_text(f"{volume.display_name}\n")
        os.truncate(path, volume.size << 30)
    return {"driver_volume_type": "local", "data": {"device_path": str(path)}}


FILES.mkdir(exist_ok=True)
LabDriver.initialize_connection = _connect
