from .unit import Service

ALWAYS_FAKE = ("boot", "management", "power")
OPTIONAL = ("console", "firmware", "inspect", "rescue", "vendor")


def settings(lab):
    return {
        "DEFAULT": {
            "host": "127.0.0.1",
            "my_ip": "127.0.0.1",
            "rpc_transport": "none",
            "auth_strategy": "keystone",
            "state_path": lab.state,
            "tempdir": lab.state,
            "enabled_hardware_types": "fake-hardware",
            **{f"enabled_{kind}_interfaces": "fake" for kind in ALWAYS_FAKE},
            **{f"enabled_{kind}_interfaces": f"fake,no-{kind}" for kind in OPTIONAL},
            "enabled_deploy_interfaces": "fake,direct",
            "enabled_bios_interfaces": "fake,no-bios,redfish",
            "enabled_raid_interfaces": "fake,no-raid,agent,redfish",
            "enabled_network_interfaces": "noop",
            "enabled_storage_interfaces": "noop",
        },
        "api": {"response_validation": "ignore"},
        "conductor": {"enable_mdns": False, "automated_clean": False},
        "dhcp": {"dhcp_provider": "none"},
        "database": lab.database("ironic"),
    }


def prepare(lab):
    lab.fill(["ironic"], ("ironic", "ironic-dbsync", "--config-file", lab.etc / "ironic.conf", "create_schema"))


SERVICE = Service("ironic", "baremetal", "", "ironic_all_in_one", "ironic.conf", settings, prepare)
