"""Volumes and attachments are real records. Cinder's own test driver stands in for the storage."""

from .unit import Service


def settings(lab):
    shipped = lab.python.parents[1] / "etc/cinder"
    return {
        "DEFAULT": {
            "host": "storage1",
            "my_ip": "127.0.0.1",
            "transport_url": "fake:/",
            "state_path": lab.state,
            "api_paste_config": shipped / "api-paste.ini",
            "resource_query_filters_file": shipped / "resource_filters.json",
            "enabled_backends": "fake",
            "scheduler_driver_init_wait_time": 1,
            "quota_volumes": -1,
        },
        "fake": {
            "volume_driver": "volume_driver.LabDriver",
            "target_helper": "fake",
            "target_ip_address": "127.0.0.1",
        },
        "coordination": {"backend_url": f"file://{lab.state}"},
        "database": lab.database("cinder"),
        "keystone_authtoken": {"service_token_roles_required": True},
        "nova": {"interface": "public", **lab.credentials()},
    }


def prepare(lab):
    lab.fill(["cinder"], ("cinder", "cinder-manage", "--config-file", lab.etc / "cinder.conf", "db", "sync"))


SERVICE = Service(
    "cinder", "block-storage", "/v3", "cinder_all_in_one", "cinder.conf", settings, prepare, on_request=True
)
