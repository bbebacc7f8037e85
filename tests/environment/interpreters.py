"""Find a Python of a given version, or take it from conda-forge."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import CACHE, SetupError, run


def python_of(version):
    home = CACHE / f"python-{version}"
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    places = [sys._base_executable, shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]
    for python in filter(None, [*places, home / "bin/python"]):
        if _version_of(python) == version:
            return python
    if not shutil.which("micromamba"):
        raise SetupError(f"The tests need Python {version} too. Put python{version}, or micromamba, on PATH.")
    print(f"Taking Python {version} from conda-forge into .cache", flush=True)
    run(
        "micromamba",
        "create",
        "--yes",
        "--prefix",
        home,
        "--override-channels",
        "-c",
        "conda-forge",
        f"python={version}",
    )
    return home / "bin/python"


def _version_of(python):
    """A version manager's shim is on PATH even where it does not run."""
    try:
        asked = [python, "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
        return subprocess.run(asked, capture_output=True, text=True).stdout.strip()
    except OSError:
        return None
