"""The proxy's options, checked so that no text of them can mean anything more in haproxy's configuration."""

from __future__ import annotations

import re

from ..model import ProxySettings, Timeouts, Tls, as_fixed_ip, with_port
from ..options import SECRET, ProxyOptions
from .reader import OptionReader

MOST_THREADS = 16
MOST_CONNECTIONS = 1_000_000
LONGEST_TIMEOUT_MS = 3_600_000

_HOST_NAME = re.compile(r"(?=.{1,253}$)(\w[\w-]{0,62}\.)*(?!\d+$)\w[\w-]{0,62}", re.ASCII)
_ACCOUNT = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,31}")
_FACILITY = re.compile(r"daemon|user|local[0-7]")
# haproxy reads nothing special between single quotes, but it expands variables in the address of a log.
_PATH = re.compile(r"/[^\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff'$]{1,1000}")
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?(ms|s|m|)")
_MILLISECONDS = {"ms": 1, "s": 1000, "": 1000, "m": 60_000}
_TLS_OPTIONS = ("auth_ca_cert", "nova_certificate_name", "nova_client_cert", "nova_client_priv_key")


def parse_proxy(reader: OptionReader[ProxyOptions]) -> ProxySettings:
    host, secure = _host(reader, "nova_metadata_host"), reader.options.nova_metadata_protocol == "https"
    return ProxySettings(
        host=host,
        port=reader.number("nova_metadata_port", 1, 65535),
        secret=_secret(reader),
        tls=_tls(reader, host) if secure else None,
        unused_tls_options=() if secure else tuple(filter(reader.text, _TLS_OPTIONS)),
        user=reader.matching("haproxy_user", _ACCOUNT, "the name of a user"),
        group=reader.matching("haproxy_group", _ACCOUNT, "the name of a group"),
        log_target=_log_target(reader),
        log_facility=reader.matching("log_facility", _FACILITY, "daemon, user, or local0 to local7"),
        log_level=reader.options.log_level,
        maxconn=reader.number("maxconn", 1, MOST_CONNECTIONS),
        threads=reader.number("nbthread", 1, MOST_THREADS),
        timeouts=Timeouts(*(_duration(reader, f"timeout_{name}") for name in Timeouts._fields)),
        guest_maxconn=reader.number("guest_maxconn", 0, MOST_CONNECTIONS),
        guest_request_limit=reader.number("guest_request_limit", 0, MOST_CONNECTIONS),
    )


def _duration(reader: OptionReader[ProxyOptions], option: str) -> int:
    given = _DURATION.fullmatch(reader.text(option).lower())
    milliseconds = round(float(given[1]) * _MILLISECONDS[given[2]]) if given else 0
    if not 1 <= milliseconds <= LONGEST_TIMEOUT_MS:
        reader.refuse_value(option, "a time of up to an hour, such as 500ms, 75s or 2m. A bare number is seconds")
    return milliseconds


def _host(reader: OptionReader[ProxyOptions], option: str) -> str:
    text = reader.text(option).lower()
    address, name = as_fixed_ip(text.removeprefix("[").removesuffix("]")), text.removesuffix(".")
    if not address and not _HOST_NAME.fullmatch(name):
        reader.refuse_value(option, "an IP address or a host name, without a scheme or a port")
    return address or name


def _secret(reader: OptionReader[ProxyOptions]) -> str:
    secret = reader.options.metadata_proxy_shared_secret or ""
    if not secret.strip():
        reader.refuse(
            SECRET,
            f"{SECRET} is empty, so anybody could sign for any instance. "
            "Give the value of this name in the [neutron] section of nova.conf, and set one there if it has none.",
        )
    elif secret != secret.strip() or not secret.isprintable():
        reader.refuse(
            SECRET,
            f"{SECRET} has a space at an end, a line break or a hidden character, "
            "so Nova would refuse every signature. Remove it, for example with the trim filter.",
        )
    return secret


def _path(reader: OptionReader[ProxyOptions], option: str) -> str:
    path = reader.text(option)
    if path and not _PATH.fullmatch(path):  # never shown: it may be the key itself
        text = f"{option} is not a usable path. Give a file's absolute path, on one line, without ' or $."
        reader.refuse(option, text)
    return path


def _tls(reader: OptionReader[ProxyOptions], host: str) -> Tls:
    ca, cert, key = (_path(reader, name) for name in ("auth_ca_cert", "nova_client_cert", "nova_client_priv_key"))
    if key and not cert:
        text = "nova_client_priv_key is set without nova_client_cert. Give both, or neither."
        reader.refuse("nova_client_priv_key", text)
    name = _host(reader, "nova_certificate_name") if reader.text("nova_certificate_name") else host
    verify = not reader.options.nova_metadata_insecure
    return Tls(verify, name, ca if verify else "", cert, "" if key == cert else key)


def _log_target(reader: OptionReader[ProxyOptions]) -> str | None:
    text = reader.text("log_target")
    if text.lower() in ("", "none"):
        return None
    if _PATH.fullmatch(text):
        return text
    given = re.fullmatch(r"(?:\[(.+)\]|([^:]+)):([0-9]{1,5})", text)
    address = given and as_fixed_ip(given[1] or given[2])
    if given and address and 1 <= int(given[3]) <= 65535:
        return with_port(address, int(given[3]))
    reader.refuse_value("log_target", "a socket's absolute path, an IP address with a port, or none")
    return None
