"""Build the project's Python environments on a machine that has nothing but Python. Standard library only."""

import contextlib
import fcntl
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PINS = Path(__file__).resolve().parent
ROOT = PINS.parents[1]
CACHE = ROOT / ".cache"
# The environments that need a Python of their own. The others take the one that runs make.
VERSIONS = {"earliest": "3.11", "oldest": "3.11", "newest": "3.13", "host": "3.9"}
HOMES = {"dev": ROOT / ".venv", "lab": ROOT / ".lab" / "venv"}
HOMES |= {name: CACHE / f"venv-{name}" for name in (*VERSIONS, "package")}
UV = "uv==0.13.15"


class SetupError(Exception):
    """Something that the person at the keyboard has to put right."""


def ensure(name):
    """Return the environment's interpreter, building it first if it is missing, moved or out of date."""
    home, pins = HOMES[name], PINS / f"{name}.txt"
    python, stamp = home / "bin" / "python", home / "built-from"
    wanted = hashlib.sha256(pins.read_bytes() + bytes(home)).hexdigest()
    with locked(name):
        if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
            print(
                f"Installing the Python packages of {pins.relative_to(ROOT)} into {home.relative_to(ROOT)}", flush=True
            )
            shutil.rmtree(home, ignore_errors=True)
            uv("venv", "--python", _python_for(name), home)
            # Under PYTHONDONTWRITEBYTECODE every task would compile Ansible anew. The lab's services never get it.
            compiled = ["--compile-bytecode"] if name != "lab" else []
            uv("pip", "install", "--python", python, "--requirements", pins, *compiled)
            stamp.write_text(wanted)
    return python


def compile_pins():
    for name in HOMES:
        options = ["--universal", f"--python-version={VERSIONS.get(name, '3.11')}", "--no-header", "--no-annotate"]
        uv("pip", "compile", *options, "--output-file", PINS / f"{name}.txt", PINS / f"{name}.in")


def _python_for(name):
    from .interpreters import python_of

    return python_of(VERSIONS[name]) if name in VERSIONS else sys._base_executable


def uv(*arguments):
    with locked("uv"):
        home = CACHE / UV.replace("==", "-")
        if not (home / "bin" / "uv").exists():
            pip("install", "--quiet", "--only-binary=:all:", "--upgrade", "--target", home, UV)
        environment = {**uv_settings(pip("config", "list")), **os.environ}
    run(home / "bin" / "uv", "--quiet", *arguments, env=environment)


def pip(*arguments):
    return run(*_pip_command(), *arguments)


@contextlib.contextmanager
def locked(name):
    CACHE.mkdir(exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def uv_settings(pip_config):
    """uv reads neither pip's settings nor the system's certificates, and a site's mirror or proxy needs both."""
    settings = dict(line.split("=", 1) for line in pip_config.splitlines() if "=" in line)
    variables = {"UV_PYTHON_DOWNLOADS": "never", "UV_LINK_MODE": "copy", "UV_SYSTEM_CERTS": "true"}
    for option, variable in (("index-url", "UV_DEFAULT_INDEX"), ("cert", "SSL_CERT_FILE")):
        for section in ("global", "install", ":env:"):  # the last one wins, as in pip
            if value := settings.get(f"{section}.{option}", "").strip("'"):
                variables[variable] = value
    return variables


def _pip_command():
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if Path(sys._base_executable) != Path(sys.executable):
        probe = subprocess.run([sys._base_executable, "-c", "import pip"], capture_output=True)
        if probe.returncode == 0:
            return [sys._base_executable, "-m", "pip"]
    return [sys.executable, _pip_wheel() / "pip"]


def _pip_wheel():
    """Debian's Python comes without pip. Its wheel runs from any folder, so no root is needed."""
    if not shutil.which("apt-get"):
        raise SetupError(f"{sys.executable} has no pip. Install pip for it, or choose another with PYTHON=...")
    return next(unpacked("python3-pip-whl").rglob("pip-*.whl"))


def unpacked(package):
    """The folder with the files of one system package. Nothing is installed, so no root is needed."""
    home = CACHE / "packages" / package
    with locked(f"unpack-{package}"):
        if not home.exists():
            print(f"Unpacking the system package {package} into .cache/packages (nothing is installed)", flush=True)
            home.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                # Private package lists, because a fresh machine may have none and only root can refresh the system's.
                Path(scratch, "partial").mkdir()
                apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}"]
                run(*apt, "-o", "APT::Update::Post-Invoke::=", "update")
                run(*apt, "download", package, cwd=scratch)
                run("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), Path(scratch, "files"))
                Path(scratch, "files").rename(home)
    return home


def run(*command, **options):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode:
        raise SetupError(f"{' '.join(words)} failed:\n{done.stderr.strip()}")
    return done.stdout
