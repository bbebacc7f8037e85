"""Cinder's API, scheduler and volume service, in one process so that they need no message broker."""

import os
import sys

from oslo_service import backend

backend.init_backend(backend.BackendType.THREADING)  # before any import that would choose for us
os.environ["OS_CINDER_DISABLE_EVENTLET_PATCHING"] = "true"
sys.argv[1:] = ["--config-file", f"{os.environ['OS_CINDER_CONFIG_DIR']}/cinder.conf"]

from cinder.wsgi.api import application  # noqa: E402

# isort: split
from cinder import service  # noqa: E402

__all__ = ["application"]

service.Service.create(binary="cinder-scheduler").start()
service.Service.create(host="storage1@fake", service_name="fake", binary="cinder-volume", coordination=True).start()
