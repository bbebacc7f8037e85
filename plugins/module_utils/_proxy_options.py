"""The argument spec of the metadata proxy. ProxySettings checks what must be given, since a removal needs nothing."""

from __future__ import annotations

from ._options import Spec

PROXY: Spec = {
    "nova_metadata_host": {"type": "str", "default": "127.0.0.1"},
    "nova_metadata_port": {"type": "int", "default": 8775},
    "nova_metadata_protocol": {"type": "str", "choices": ["http", "https"], "default": "http"},
    "metadata_proxy_shared_secret": {"type": "str", "no_log": True},
    "auth_ca_cert": {"type": "str"},
    "nova_metadata_insecure": {"type": "bool", "default": False},
    "nova_certificate_name": {"type": "str"},
    "nova_client_cert": {"type": "str"},
    "nova_client_priv_key": {"type": "str", "no_log": False},  # a path
    "haproxy_user": {"type": "str", "default": "haproxy"},
    "haproxy_group": {"type": "str", "default": "haproxy"},
    "log_target": {"type": "str", "default": "/dev/log"},
    "log_facility": {"type": "str", "default": "local0"},
    "log_level": {"type": "str", "choices": ["err", "warning", "notice", "info", "debug"], "default": "info"},
    "maxconn": {"type": "int", "default": 4096},
    "nbthread": {"type": "int", "default": 1},
    "timeout_connect": {"type": "str", "default": "10s"},
    "timeout_client": {"type": "str", "default": "30s"},
    "timeout_server": {"type": "str", "default": "60s"},
    "timeout_http_request": {"type": "str", "default": "10s"},
    "guest_maxconn": {"type": "int", "default": 32},
    "guest_request_limit": {"type": "int", "default": 300},
}
