"""Neutron's API, which here also answers the agents, as neutron-rpc-server would."""

import contextlib

from oslo_service import backend

backend.init_backend(backend.BackendType.THREADING)  # before any import that would choose for us

from neutron_api import application  # noqa: E402
from neutron_lib.plugins import directory  # noqa: E402

__all__ = ["application"]

for plugin in directory.get_unique_plugins():
    with contextlib.suppress(AttributeError, NotImplementedError):  # not every plugin has an agent
        plugin.start_rpc_listeners()
