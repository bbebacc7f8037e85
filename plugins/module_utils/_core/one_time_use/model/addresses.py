"""PCI addresses, and the names that Nova gives their providers."""

from __future__ import annotations

import re
import socket

_ADDRESS = r"[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]"
_PROVIDER = re.compile(rf"(.+)_({_ADDRESS})", re.IGNORECASE)


def pci_address(text: str) -> str | None:
    """As sysfs spells it: in lower case, and with the domain that lspci leaves out."""
    text = text.strip().lower()
    return next((one for one in (text, f"0000:{text}") if re.fullmatch(_ADDRESS, one)), None)


def host_names(stated: str | None) -> tuple[str, ...]:
    """Not the inventory's name: an entry that points at the wrong machine would have the wrong device erased."""
    if stated and stated.strip():
        return (stated.strip().lower(),)
    own, full = socket.gethostname().lower(), socket.getfqdn().lower()
    # A careless hosts file gives any machine the name localhost.
    return (own,) if full == own or full.partition(".")[0] == "localhost" else (own, full)


def host_and_address(provider: str) -> tuple[str, str] | tuple[None, None]:
    """A host's name may hold underscores too, so the address is taken from the end."""
    match = _PROVIDER.fullmatch(provider)
    return (match[1], match[2].lower()) if match else (None, None)
