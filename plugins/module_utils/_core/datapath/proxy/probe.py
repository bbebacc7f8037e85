"""Ask Nova from the host what haproxy would ask it, and say what stands in the way."""

from __future__ import annotations

import http.client
import socket
import ssl
from contextlib import closing
from typing import Any

from ...deadline import within
from ...errors import InputError
from ..model import Identity, ProxySettings, Tls
from . import certificates
from .identities import signature

LONGEST_WAIT_SECONDS = 10
# Nova checks the headers for every path but the root. This one calls no vendordata service.
_SIGNED_PATH = "/latest/meta-data/instance-id"
_NOBODY = Identity("00000000-0000-4000-8000-000000000000", "none", "192.0.2.1")
_TLS_FIX = "Check nova_metadata_protocol, and nova_client_cert if Nova wants a client certificate."


class _WrongName(Exception):
    pass


def ask_nova(settings: ProxySettings, identity: Identity | None) -> str | None:
    """None if all is well. Without an identity it asks for no instance, which still tests the secret."""
    seconds = min(settings.timeouts.server / 1000, LONGEST_WAIT_SECONDS)
    # A socket's timeout bounds neither the lookup of a name nor an answer that trickles in.
    try:
        return within(seconds, lambda: _verdict(settings, identity, seconds), TimeoutError())
    except TimeoutError:
        return _unreachable(settings, None)


def _unreachable(settings: ProxySettings, cause: str | None) -> str:
    fix = "Check the service, nova_metadata_host and nova_metadata_port."
    return f"Nova at {settings.authority} cannot be reached ({cause or 'no answer in time'}). {fix}"


def _verdict(settings: ProxySettings, identity: Identity | None, seconds: float) -> str | None:
    nova = f"Nova at {settings.authority}"
    try:
        status = _status(settings, identity or _NOBODY, seconds)
    except InputError as error:
        return str(error)
    except _WrongName as name:
        return f"The certificate of {nova} is not for the name {name}. Set nova_certificate_name to a DNS name in it."
    except ssl.SSLCertVerificationError as error:
        return f"The certificate of {nova} is not trusted ({error.verify_message}). Check it and auth_ca_cert."
    except ssl.SSLError as error:
        return f"TLS with {nova} failed ({error.reason or 'closed early'}). {_TLS_FIX}"
    except (http.client.HTTPException, ConnectionResetError, BrokenPipeError):
        return f"{nova} gave no HTTP answer. {_TLS_FIX}"
    except OSError as error:
        return _unreachable(settings, error.strerror)
    if status == 200 or (status == 404 and identity is None):
        return None
    if status == 403:
        return f"{nova} refuses the signature (403). Give metadata_proxy_shared_secret as in [neutron] of nova.conf."
    if identity and status == 404:
        return (
            f"{nova} knows no instance {identity.instance_id} in project {identity.project_id} (404). "
            "Check the port's owner, and that service_metadata_proxy is on in [neutron] of nova.conf."
        )
    return f"{nova} answers with status {status}. Check that this is the metadata service, and see its log."


def _status(settings: ProxySettings, identity: Identity, seconds: float) -> int:
    headers = {
        "Host": settings.host_header,
        "X-Instance-ID": identity.instance_id,
        "X-Tenant-ID": identity.project_id,
        "X-Instance-ID-Signature": signature(settings.secret, identity.instance_id),
        "X-Forwarded-For": identity.ip,
    }
    context = certificates.context_of(settings.tls) if settings.tls else None
    with closing(http.client.HTTPConnection(settings.host, settings.port)) as connection:
        connection.sock = socket.create_connection((settings.host, settings.port), seconds)
        if settings.tls and context:
            connection.sock = context.wrap_socket(connection.sock, server_hostname=settings.tls.sni)
            _check_name(settings.tls, connection.sock.getpeercert())
        connection.request("GET", _SIGNED_PATH, headers=headers)
        with connection.getresponse() as answer:
            return answer.status


def _check_name(tls: Tls, certificate: Any) -> None:
    """As haproxy does it: the DNS names and the common name count, and IP addresses do not."""
    if tls.verify:
        fields = [*certificate.get("subjectAltName", ()), *(pair for part in certificate["subject"] for pair in part)]
        names = {value.lower() for kind, value in fields if kind in ("DNS", "commonName")}
        wildcard = f"*.{tls.sni.partition('.')[2]}" if tls.sni and tls.sni.count(".") > 1 else tls.name
        if not names & {tls.name, wildcard}:
            raise _WrongName(tls.name)
