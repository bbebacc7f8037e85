"""Start and stop the services of one lab."""

import configparser
import hashlib
import json
import os
import socket
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests import environment
from tests.environment.older import NEWEST, code_of

from .services import SERVICES

RUNTIME = Path(__file__).resolve().parent / "runtime"
PASSWORD = "lab-password"
METADATA_SECRET = "lab-metadata-secret"
REGION = "RegionOne"
START_SECONDS = 600


class LabError(Exception):
    """A service could not be prepared or started."""


def lab_python():
    """The interpreter that holds OpenStack's own code. Every process of it is confined to loopback."""
    python = environment.ensure("lab")
    hook = next(python.parents[1].glob("lib/python*/site-packages")) / "lab-runtime.pth"
    # Importing OpenStack makes millions of objects that stay, which the collector would walk again and again.
    wanted = f"{RUNTIME}\nimport loopback_only\nimport gc; gc.set_threshold(100_000)\n"
    if not hook.exists() or hook.read_text() != wanted:
        hook.write_text(wanted)
    return python


class Lab:
    """Use as a context manager. Services also end by themselves when the process that started them dies."""

    services = SERVICES

    def __init__(self, directory, progress=lambda message: None, settings=None, release=NEWEST):
        """`settings` overrides the services' own, as {service: {section: {option: value}}}.

        `release` is that of Nova, and of Placement's standard traits. The other services are always the newest.
        """
        self.directory = Path(directory).resolve()
        self.etc, self.state, self.logs = (self.directory / name for name in ("etc", "state", "logs"))
        self.clouds_file = self.directory / "clouds.yaml"
        self.access_log = self.directory / "access.log"
        self.python = lab_python()
        self.release, self.older_nova = release, code_of("nova", release)
        self._progress = progress
        self._settings = settings or {}
        self._processes = {}
        self._ready = {}
        self._reserved = {}
        self._ports = self._choose_ports()
        self.metadata_port, self.metadata_secret = self._ports["metadata"], METADATA_SECRET  # served by "nova"
        for folder in (self.etc, self.state, self.logs):
            folder.mkdir(parents=True, exist_ok=True)
        self.access_log.touch()
        self._write_clouds_file()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self, *names):
        """Start these services and what they need, side by side. With no name, all but those on request."""
        names = names or [name for name, service in self.services.items() if not service.on_request]
        missing = [name for name in _with_needs(names) if name not in self._ready]
        self._ready.update({name: threading.Event() for name in missing})
        with ThreadPoolExecutor(len(missing) or 1) as pool:
            list(pool.map(self._bring_up, missing))

    def stop(self):
        for process in self._processes.values():
            process.kill()
            process.wait()
            process.stdin.close()
        for holder in self._reserved.values():
            holder.close()

    def url(self, name):
        return f"http://127.0.0.1:{self._ports[name]}{self.services[name].path}"

    def pids(self):
        return [process.pid for process in self._processes.values()]

    def credentials(self):
        """The settings with which one service calls another."""
        return {"auth_type": "password", "region_name": REGION, **self._auth("admin", project_name="admin")}

    def database(self, name):
        """The path is relative to the services' working folder, because Nova stores it and databases are copied."""
        self.execute(name, "pragma journal_mode=wal")
        return {"connection": f"sqlite:///{name}.db?timeout=60", "sqlite_synchronous": "false"}

    def execute(self, database, statement, *values):
        with closing(sqlite3.connect(self.state / f"{database}.db", timeout=60)) as connection, connection:
            connection.execute(statement, values)

    def fill(self, databases, *commands):
        """Run the commands that fill empty databases, or copy what they made for an earlier lab."""
        kept = self.python.parents[1] / "databases" / _recipe() / (self.release if "nova" in databases[0] else "")
        with environment.locked(f"database-{databases[0]}"):
            if all((kept / f"{name}.db").exists() for name in databases):
                for name in databases:
                    _copy_database(kept / f"{name}.db", self.state / f"{name}.db")
                return
            for command in commands:
                self.run(*command)
            kept.mkdir(parents=True, exist_ok=True)
            for name in databases:
                _copy_database(self.state / f"{name}.db", kept / f"{name}.draft")
                (kept / f"{name}.draft").replace(kept / f"{name}.db")

    def run(self, service, program, *arguments):
        """Run a program of the lab's environment to its end, with its output in the service's log."""
        with self._spawn(service, [self.python.parent / program, *arguments]) as process:
            process.wait()
        if process.returncode:
            raise self._failure(service, f"{program} failed")

    def _choose_ports(self):
        """Bound at once, so that nothing else can take a port before its service starts."""
        names = [name for service in self.services.values() for name in (service.name, *service.side_applications)]
        self._reserved = {name: _reserve_port() for name in names}
        return {name: holder.getsockname()[1] for name, holder in self._reserved.items()}

    def _bring_up(self, name):
        service = self.services[name]
        try:
            self._write_settings(service)
            service.prepare(self)
            for needed in service.needs:
                self._ready[needed].wait()
                if needed not in self._processes or self._processes[needed].poll() is not None:
                    raise self._failure(needed, "is not running")
            ports = [f"{one}={self._ports[one]}" for one in (name, *service.side_applications)]
            command = [self.python, "-m", "serve", service.application, self.access_log, *ports]
            self._processes[name] = self._spawn(name, command)
            self._await_port(name)
            self.run(name, "python", "-m", "enrol", name, service.catalog_type, self.url(name))
            self._progress(f"{name} is up at {self.url(name)}")
        finally:
            self._ready[name].set()

    def _write_settings(self, service):
        settings = configparser.ConfigParser(interpolation=None, default_section="unused")
        settings.read_dict(
            {
                "DEFAULT": {"use_stderr": "true"},
                "oslo_concurrency": {"lock_path": str(self.state)},
                "keystone_authtoken": {
                    "www_authenticate_uri": self.url("keystone"),
                    "interface": "public",
                    **self.credentials(),
                },
            }
        )
        settings.read_dict(service.settings(self))
        settings.read_dict(self._settings.get(service.name, {}))
        with open(self.etc / service.settings_file, "w") as file:
            settings.write(file)

    def _spawn(self, service, command):
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.state),
            "OS_CLIENT_CONFIG_FILE": str(self.clouds_file),
            f"OS_{service.upper()}_CONFIG_DIR": str(self.etc),
        }
        if self.older_nova and service in ("nova", "placement"):
            variables["PYTHONPATH"] = str(self.older_nova)
        with open(self.logs / f"{service}.log", "a") as log:
            return subprocess.Popen(
                [str(word) for word in command],
                env=variables,
                cwd=self.state,
                stdin=subprocess.PIPE,  # the lifeline: see runtime/serve.py
                stdout=log,
                stderr=log,
            )

    def _await_port(self, name):
        deadline = time.monotonic() + START_SECONDS
        while self._processes[name].poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._ports[name])) == 0:
                    return
            time.sleep(0.1)
        raise self._failure(name, "did not start")

    def _failure(self, name, what):
        tail = (self.logs / f"{name}.log").read_text(errors="replace").splitlines()[-20:]
        return LabError("\n".join([f"{name}: {what}. Its log ends:", *tail]))

    def _auth(self, user, **scope):
        domains = {"user_domain_id": "default"} | ({"project_domain_id": "default"} if "project_name" in scope else {})
        return {"auth_url": self.url("keystone"), "username": user, "password": PASSWORD, **domains, **scope}

    def _write_clouds_file(self):
        logins = {
            "lab": self._auth("admin", project_name="admin"),
            "lab-system": self._auth("admin", system_scope="all"),
            "lab-member": self._auth("member", project_name="tenant"),
        }
        clouds = {name: {"region_name": REGION, "auth": auth} for name, auth in logins.items()}
        self.clouds_file.write_text(json.dumps({"clouds": clouds}, indent=2) + "\n")


def _recipe():
    """Changes with any file that says how a database is filled. A new environment drops the copies with itself."""
    sources = [
        Path(__file__),
        *sorted(RUNTIME.with_name("services").glob("*.py")),
        *sorted(RUNTIME.glob("*_schema.py")),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def _copy_database(source, target):
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def _reserve_port():
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def _with_needs(names):
    ordered = {}
    for name in names:
        ordered.update(dict.fromkeys([*_with_needs(SERVICES[name].needs), name]))
    return list(ordered)
