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
            "compute_driver": "fake.LabDriver",
            "update_resources_interval": -1,  # or it writes to Placement in the middle of some test
        },
        "api_database": lab.database("nova_api"),
        "database": lab.database("nova_cell1"),
        "wsgi": {"api_paste_config": lab.etc / "api-paste.ini"},
        "pci": {"report_in_placement": True, "device_spec": json.dumps(DEVICE_SPEC), "alias": json.dumps(ALIAS)},
        "filter_scheduler": {"pci_in_placement": True},
        "vnc": {"enabled": False},
        "quota": {"driver": "nova.quota.NoopQuotaDriver"},
        "placement": {"valid_interfaces": "public", **lab.credentials()},
        "neutron": {
            "endpoint_override": lab.url("neutron"),
            "service_metadata_proxy": True,
            "metadata_proxy_shared_secret": lab.metadata_secret,
            **lab.credentials(),
        },
        "api": {"metadata_cache_expiration": 0, "response_validation": "ignore"},
        "cinder": {"endpoint_template": lab.url("cinder"), **lab.credentials()},
        "service_user": {"send_service_user_token": True, **lab.credentials()},  # or Cinder refuses to detach
        "glance": {"endpoint_override": lab.url("glance")},
    }


def prepare(lab):
    shutil.copy((lab.older_nova or lab.python.parents[1]) / "etc/nova/api-paste.ini", lab.etc)
    (lab.state / "compute_id").write_text(str(uuid.uuid4()))
    cell0 = lab.database("nova_cell0")["connection"]
    schema = ("nova", "python", "-m", "nova_schema", lab.etc / "nova.conf", cell0)
    lab.fill(["nova_api", "nova_cell0", "nova_cell1"], schema)


SERVICE = Service(
    "nova",
    "compute",
    "/v2.1",
    "nova_all_in_one",
    "nova.conf",
    settings,
    prepare,
    needs=("keystone", "placement"),
    side_applications=("metadata",),
)
