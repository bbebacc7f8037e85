"""Nova asks Neutron whenever it builds or lists a server, even one without a network."""

from .unit import Service


def settings(lab):
    return {
        "DEFAULT": {
            "host": "127.0.0.1",
            "core_plugin": "ml2",
            "transport_url": "fake:/",
            "state_path": lab.state,
            "api_paste_config": lab.python.parents[1] / "etc/neutron/api-paste.ini",
            "dhcp_agent_notification": False,
            "rpc_workers": 0,
            "dns_domain": "lab.test.",
            "service_plugins": "router",  # the DNS extension needs it
        },
        "database": lab.database("neutron"),
        "ml2": {
            "type_drivers": "local",
            "project_network_types": "local",
            "mechanism_drivers": "agentless",
            "extension_drivers": "port_security,dns",
        },
        "quotas": {"quota_driver": "neutron.db.quota.driver_null.DbQuotaDriverNull"},
        "nova": lab.credentials(),
    }


def prepare(lab):
    (lab.etc / "plugins/ml2").mkdir(parents=True, exist_ok=True)
    (lab.etc / "plugins/ml2/ml2_conf.ini").touch()  # Neutron insists on the file
    lab.fill(["neutron"], ("neutron", "python", "-m", "neutron_schema", lab.database("neutron")["connection"]))


SERVICE = Service("neutron", "network", "", "neutron_api", "neutron.conf", settings, prepare)
