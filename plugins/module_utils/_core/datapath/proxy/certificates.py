"""The files of the TLS settings, read as haproxy will read them."""

from __future__ import annotations

import ssl
from pathlib import Path
from typing import NoReturn

from ...errors import InputError
from ..model import Tls

LARGEST_FILE = 4 << 20
_BOM = b"\xef\xbb\xbf"


def contents(tls: Tls) -> dict[str, bytes]:
    """By option, for those that are set."""
    paths = {"auth_ca_cert": tls.ca, "nova_client_cert": tls.cert, "nova_client_priv_key": tls.key}
    return {option: _read(option, Path(path)) for option, path in paths.items() if path}


def client_bundle(files: dict[str, bytes]) -> bytes | None:
    """haproxy wants a certificate and its key in one file."""
    if "nova_client_priv_key" not in files:
        return None
    return b"\n".join(files[option].removeprefix(_BOM) for option in ("nova_client_cert", "nova_client_priv_key"))


def context_of(tls: Tls) -> ssl.SSLContext:
    """It checks the chain but not the name, for which haproxy has rules of its own."""
    contents(tls)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    if not tls.verify:
        context.verify_mode = ssl.CERT_NONE
    elif not tls.ca:
        context.load_default_certs()
    else:
        try:
            context.load_verify_locations(tls.ca)
        except ssl.SSLError:
            raise InputError(f"auth_ca_cert: {tls.ca} holds no certificate. Give a PEM file.") from None
    if tls.cert:
        _load_client(context, tls.cert, tls.key or tls.cert)
    return context


def _load_client(context: ssl.SSLContext, cert: str, key: str) -> None:
    def refuse_passphrase() -> NoReturn:
        raise InputError(f"nova_client_priv_key: {key} has a passphrase. Give a key without one.")

    try:
        context.load_cert_chain(cert, key, refuse_passphrase)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise InputError(f"nova_client_priv_key: {key} is not the key of {cert}. Give a matching pair.") from None
        raise InputError(
            f"nova_client_cert: no usable certificate in {cert}, or no key in {key} ({error.reason or 'not PEM'}). "
            "Give PEM files as nova_client_cert and nova_client_priv_key."
        ) from None


def _read(option: str, path: Path) -> bytes:
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST_FILE):
            raise InputError(f"{option}: {path} is not a file of up to {LARGEST_FILE >> 20} MB. Give a PEM file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{option}: cannot read {path} ({error.strerror}). Put the file on this host.") from None
