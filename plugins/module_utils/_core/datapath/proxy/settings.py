"""The proxy's options, checked so that no text of them can mean anything more in haproxy's configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...codes import Code
from ...errors import InputError
from ...findings import Finding
from ...values import shown
from ..ports import as_fixed_ip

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


class Timeouts(NamedTuple):
    """In milliseconds."""

    connect: int
    client: int
    server: int
    http_request: int


class Tls(NamedTuple):
    """A path that is not given is empty."""

    verify: bool
    name: str
    ca: str
    cert: str
    key: str

    @property
    def sni(self) -> str | None:
        return None if as_fixed_ip(self.name) else self.name


@dataclass(frozen=True)
class ProxySettings:
    host: str
    port: int
    secret: str = field(repr=False)
    tls: Tls | None
    unused_tls_options: tuple[str, ...]
    user: str
    group: str
    log_target: str | None
    log_facility: str
    log_level: str
    maxconn: int
    threads: int
    timeouts: Timeouts
    guest_maxconn: int
    guest_request_limit: int

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> ProxySettings:
        host, secure = _host(options, "nova_metadata_host"), options["nova_metadata_protocol"] == "https"
        return cls(
            host=host,
            port=_number(options, "nova_metadata_port", 1, 65535),
            secret=_secret(options),
            tls=_tls(options, host) if secure else None,
            unused_tls_options=() if secure else tuple(option for option in _TLS_OPTIONS if _text(options, option)),
            user=_matching(options, "haproxy_user", _ACCOUNT, "the name of a user"),
            group=_matching(options, "haproxy_group", _ACCOUNT, "the name of a group"),
            log_target=_log_target(options),
            log_facility=_matching(options, "log_facility", _FACILITY, "daemon, user, or local0 to local7"),
            log_level=options["log_level"],
            maxconn=_number(options, "maxconn", 1, MOST_CONNECTIONS),
            threads=_number(options, "nbthread", 1, MOST_THREADS),
            timeouts=Timeouts(*(_duration(options, f"timeout_{name}") for name in Timeouts._fields)),
            guest_maxconn=_number(options, "guest_maxconn", 0, MOST_CONNECTIONS),
            guest_request_limit=_number(options, "guest_request_limit", 0, MOST_CONNECTIONS),
        )

    @property
    def authority(self) -> str:
        return with_port(self.host, self.port)

    @property
    def host_header(self) -> str:
        """A web server refuses a request whose Host is not the name that TLS asked for."""
        return with_port(self.tls.name if self.tls else self.host, self.port)

    def findings(self) -> list[Finding]:
        return [Finding(Code.WEAK_SETTING, option, text, subject="haproxy") for option, text in self._weaknesses()]

    def _weaknesses(self) -> Iterator[tuple[str, str]]:
        if self.tls and not self.tls.verify:
            risk = "whoever poses as Nova gets signatures that never expire"
            yield "nova_metadata_insecure", f"nova_metadata_insecure is on, so {risk}. Set auth_ca_cert instead."
        for option in self.unused_tls_options:
            yield option, f"{option} is not used, and requests go in the clear. Set nova_metadata_protocol to https."
        for option, name in (("haproxy_user", self.user), ("haproxy_group", self.group)):
            if name == "root":
                yield option, f"{option} is root, so guests talk to a privileged process. Give haproxy its own."
        if not 0 < self.guest_maxconn < self.maxconn:
            yield "guest_maxconn", "one guest can take every connection. Set guest_maxconn well below maxconn."
        if not self.guest_request_limit:
            yield "guest_request_limit", "one guest can flood Nova with requests. Set guest_request_limit."


def with_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _text(options: Mapping[str, Any], option: str) -> str:
    return (options.get(option) or "").strip()


def _unusable(options: Mapping[str, Any], option: str, wanted: str) -> InputError:
    return InputError(f"{option} is {shown(options.get(option))}. Give {wanted}.")


def _matching(options: Mapping[str, Any], option: str, pattern: re.Pattern[str], wanted: str) -> str:
    if not pattern.fullmatch(_text(options, option)):
        raise _unusable(options, option, wanted)
    return _text(options, option)


def _number(options: Mapping[str, Any], option: str, least: int, most: int) -> int:
    if options[option] is None or not least <= options[option] <= most:
        raise _unusable(options, option, f"a number from {least} to {most}")
    return int(options[option])


def _duration(options: Mapping[str, Any], option: str) -> int:
    given = _DURATION.fullmatch(_text(options, option).lower())
    milliseconds = round(float(given[1]) * _MILLISECONDS[given[2]]) if given else 0
    if not 1 <= milliseconds <= LONGEST_TIMEOUT_MS:
        raise _unusable(options, option, "a time of up to an hour, such as 500ms, 75s or 2m. A bare number is seconds")
    return milliseconds


def _host(options: Mapping[str, Any], option: str) -> str:
    text = _text(options, option).lower()
    address, name = as_fixed_ip(text.removeprefix("[").removesuffix("]")), text.removesuffix(".")
    if not address and not _HOST_NAME.fullmatch(name):
        raise _unusable(options, option, "an IP address or a host name, without a scheme or a port")
    return address or name


def _secret(options: Mapping[str, Any]) -> str:
    secret: str = options.get("metadata_proxy_shared_secret") or ""
    if not secret.strip():
        raise InputError(
            "metadata_proxy_shared_secret is empty, so anybody could sign for any instance. "
            "Give the value of this name in the [neutron] section of nova.conf, and set one there if it has none."
        )
    if secret != secret.strip() or not secret.isprintable():
        raise InputError(
            "metadata_proxy_shared_secret has a space at an end, a line break or a hidden character, "
            "so Nova would refuse every signature. Remove it, for example with the trim filter."
        )
    return secret


def _path(options: Mapping[str, Any], option: str) -> str:
    text = _text(options, option)
    if text and not _PATH.fullmatch(text):  # never shown: it may be the key itself
        raise InputError(f"{option} is not a usable path. Give a file's absolute path, on one line, without ' or $.")
    return text


def _tls(options: Mapping[str, Any], host: str) -> Tls:
    ca, cert, key = (_path(options, name) for name in ("auth_ca_cert", "nova_client_cert", "nova_client_priv_key"))
    if key and not cert:
        raise InputError("nova_client_priv_key is set without nova_client_cert. Give both, or neither.")
    name = _host(options, "nova_certificate_name") if _text(options, "nova_certificate_name") else host
    verify = not options["nova_metadata_insecure"]
    return Tls(verify, name, ca if verify else "", cert, "" if key == cert else key)


def _log_target(options: Mapping[str, Any]) -> str | None:
    text = _text(options, "log_target")
    if text.lower() in ("", "none"):
        return None
    if _PATH.fullmatch(text):
        return text
    given = re.fullmatch(r"(?:\[(.+)\]|([^:]+)):([0-9]{1,5})", text)
    address = given and as_fixed_ip(given[1] or given[2])
    if not given or not address or not 1 <= int(given[3]) <= 65535:
        raise _unusable(options, "log_target", "a socket's absolute path, an IP address with a port, or none")
    return with_port(address, int(given[3]))
