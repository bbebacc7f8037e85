"""The role, with the lab's real Neutron and Nova at the other end."""

import contextlib
import json
import re
import shlex
import socket
import threading

import pytest

from tests.environment import run, system
from tests.support.compute_host import ComputeHost, Vm, until
from tests.support.datapath import OURS, Reconciler, fingerprint
from tests.support.molecule import molecule
from tests.support.playbooks import ansible_playbook


@contextlib.contextmanager
def relay(listening, port):
    """From the sealed host's loopback to the lab's."""

    def copy(source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                near, far = listening.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=copy, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    yield
    listening.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def host(lab, project):
    with (
        ComputeHost() as made,
        relay(made.listener(), lab.metadata_port),
        relay(made.outer_listener, lab.metadata_port),
    ):
        yield made


@pytest.mark.host_code
def test_a_guest_gets_its_meta_data_from_nova(host, lab, project, tmp_path):
    server, port = project.boot_with_port("web")
    vm = Vm("web", 5, port["mac_address"], port["fixed_ips"][0]["ip_address"])
    guest = host.plug(vm, entry={"id": port["id"], "instance_id": server["id"]})
    untouched, options = fingerprint(host), host.options()
    del options["metadata_proxy_shared_secret"], options["state_dir"]
    settings = {
        "state_dir": str(host.state_dir),
        "program": str(tmp_path / "sbin/metadata-reconciler"),
        "unit_dir": str(tmp_path / "units"),
        "options": json.dumps(options),  # as text, as a inventory gives it
        "secret": lab.metadata_secret,
        "source": "neutron",
        "host": "compute1",
        "lease": "900",
        "become": "false",
        "start": "false",
    }
    local = {
        "ansible_connection": "local",
        "ansible_python_interpreter": system.host_python(),
        "followed_port": port["id"],
    }
    variables = local | {f"metadata_datapath_{name}": value for name, value in settings.items()}
    inventory = tmp_path / "inventory.json"
    inventory.write_text(json.dumps({"compute": {"hosts": {"sealed": variables}}}))
    molecule("metadata_datapath", lab, tmp_path / "molecule", SEALED_INVENTORY=str(inventory))
    for family in (4, 6):
        status, body = guest.get(family)
        assert (status, json.loads(body)["uuid"], json.loads(body)["name"]) == (200, server["id"], "web")

    unit = tmp_path / "units/multi-user.target.wants/rackwright-metadata.service"
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit.resolve())
    with Reconciler(host, shlex.split(re.search("ExecStart=(.*)", unit.read_text())[1])):
        host.ofctl("del-flows", "br-int", OURS)
        until(lambda: host.flows("br-int", f"{OURS},tcp"))

    playbook = ("rackwright.openstack.metadata_datapath", "-i", inventory, "-vvv", "--diff")
    bad = {"source": "list", "ports": [{"id": "p2", "ip": "10.4.0.999"}]}
    done = ansible_playbook(*playbook, "-e", f"@{_written(tmp_path, bad)}")
    assert (done.returncode, "p2: ip is '10.4.0.999'" in done.stdout) == (2, True), done.stdout
    assert lab.metadata_secret not in done.stdout

    done = ansible_playbook(*playbook, "-e", "metadata_datapath_state=absent")
    assert done.returncode == 0, done.stdout
    until(lambda: fingerprint(host) == untouched)
    assert [path for folder in ("units", "sbin") for path in (tmp_path / folder).rglob("*") if not path.is_dir()] == []


def _written(folder, settings):
    path = folder / "extra.json"
    path.write_text(json.dumps({f"metadata_datapath_{name}": value for name, value in settings.items()}))
    return path
