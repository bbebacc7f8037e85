import json
import shutil
import uuid

from .unit import Service

DEVICE_SPEC = {"vendor_id": "8086", "product_id": "0a54", "resource_class": "NVME", "one_time_use": "yes"}
ALIAS = {"name": "nvme", "resource_class": "NVME", "device_type": "type-PCI"}


def settings(lab):
    return {
        "DEFAULT": {
            "host": "compute1",
            "my_ip": "127.0.0.1",
            "transport_url": "fake:/",
            "state_path": lab.state,
            "compute_driver": "fake.PciDriver",
        },
        "api_database": lab.database("nova_api"),
        "database": lab.database("nova_cell1"),
        "wsgi": {"api_paste_config": lab.etc / "api-paste.ini"},
        "pci": {"report_in_placement": True, "device_spec": json.dumps(DEVICE_SPEC), "alias": json.dumps(ALIAS)},
        "filter_scheduler": {"pci_in_placement": True},
        "vnc": {"enabled": False},
        "quota": {"driver": "nova.quota.NoopQuotaDriver"},
        "placement": {"valid_interfaces": "public", **lab.credentials()},
        "neutron": {"endpoint_override": lab.url("neutron"), **lab.credentials()},
        "glance": {"endpoint_override": lab.url("glance")},
    }


def prepare(lab):
    shutil.copy(lab.python.parents[1] / "etc/nova/api-paste.ini", lab.etc)
    (lab.state / "compute_id").write_text(str(uuid.uuid4()))
    lab.run("nova", "python", "-m", "nova_schema", lab.etc / "nova.conf", lab.database("nova_cell0")["connection"])


SERVICE = Service(
    "nova", "compute", "/v2.1", "nova_all_in_one", "nova.conf", settings, prepare, needs=("keystone", "placement")
)
