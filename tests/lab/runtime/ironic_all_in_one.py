"""Ironic's API and conductor in one process, so that they need no RPC."""

import os

from oslo_service import backend

backend.init_backend(backend.BackendType.THREADING)  # before any import that would choose for us

from ironic.common import service  # noqa: E402

service.prepare_service("ironic", ["ironic", "--config-file", f"{os.environ['OS_IRONIC_CONFIG_DIR']}/ironic.conf"])

from ironic.api import app  # noqa: E402
from ironic.conductor import rpc_service  # noqa: E402
from ironic.conf import CONF  # noqa: E402

rpc_service.RPCService(CONF.host, "ironic.conductor.manager", "ConductorManager").start()
application = app.VersionSelectorApplication()
