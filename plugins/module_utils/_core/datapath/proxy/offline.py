"""The proxy's files for a list of ports, without a host."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...findings import as_dicts, codes_named, fail_on_error, silence
from ..model import Provider
from ..ports import read_ports
from .configuration import render
from .identities import Signer, as_text
from .settings import ProxySettings

_REQUIRED = ("id", "instance_id", "project_id", "ip", "meta_ip")


def files_of(options: Mapping[str, Any]) -> dict[str, Any]:
    provider, settings = Provider.from_options(options), ProxySettings.from_options(options)
    ports, findings = read_ports(options.get("ports"), provider, _REQUIRED)
    findings = silence([*findings, *settings.findings()], codes_named(options["ignore"]), writing=True)
    fail_on_error(findings)
    entries = Signer(settings.secret, provider).entries({port.meta_ip: port.identity for port in ports})
    return {"config": render(settings, provider), "map": as_text(entries), "findings": as_dicts(findings)}
