"""server_devices on real Nova, Neutron and Cinder, as a tenant without the admin role unless a test says otherwise."""

from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.server_devices import ODD_TAG, converge
from tests.support.servers import Project, meta_data


@pytest.fixture(scope="module")
def site(shared_lab, api, tmp_path_factory):
    """Two servers that the module has booted in one task: db from an image, and fw from a volume."""
    shared_lab.start("nova", "neutron", "glance", "cinder")
    tenant, admin = Project(api, "lab-member"), Project(api)
    volumes = {name: tenant.add_volume(name) for name in ("data", "wal", "system", "spare")}
    api("cinder", "POST", f"/volumes/{volumes['system']}/action", {"os-set_bootable": {"bootable": True}})
    uplink = tenant.add_port("uplink")
    flavor, image = api("nova", "GET", f"/flavors/{tenant.flavor}")["flavor"]["name"], api.image
    servers = [
        {
            "name": "db",
            "boot": {"flavor": flavor, "image": image, "user_data": "#cloud-config", "metadata": {"rack": 7}},
            "volumes": [{"volume": "data", "tag": "data", "delete_on_termination": "yes"}, {"volume": "wal", "tag": 7}],
            "ports": [{"port": "uplink", "tag": "data"}, {"network": "net-lab-member", "tag": ODD_TAG}],
        },
        {
            "name": "fw",
            "boot": {"flavor": tenant.flavor, "config_drive": True},
            "volumes": [{"volume": "system", "tag": "system", "root": True}],
        },
    ]
    login = api.clouds["lab-member"]
    booted = converge(shared_lab, servers, cloud=login, backup_dir=str(tmp_path_factory.mktemp("records")))
    db, fw = (server["id"] for server in booted["servers"])
    at_boot = SimpleNamespace(result=booted, document=meta_data(shared_lab, db, tenant.id)[1])
    yield SimpleNamespace(tenant=tenant, admin=admin, db=db, fw=fw, uplink=uplink, at_boot=at_boot, **volumes)
    tenant.clear()
    for volume in api("cinder", "GET", "/volumes", cloud="lab-member")["volumes"]:  # the next file uses these names
        api("cinder", "PUT", f"/volumes/{volume['id']}", {"volume": {"name": "used"}})
    api.delete_flavors()


@pytest.fixture(autouse=True)
def _short_pauses(lab, monkeypatch):
    monkeypatch.setattr(core("cloud"), "_PAUSES", (0, 0))
    monkeypatch.setattr(core("device_tags.cloud.apply.plugging"), "_GRACE", 0.1)
