"""Neutron's API. Listing ports needs the models of plugins that the lab does not load."""

import neutron.db.models.port_forwarding  # noqa: F401
from neutron.db.migration.models import head
from neutron.wsgi.api import application  # noqa: F401
from sqlalchemy import orm

head.get_metadata()
orm.configure_mappers()
