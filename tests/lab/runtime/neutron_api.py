"""Neutron's API. Listing ports needs the models of plugins that the lab does not load."""

import neutron.db.migration.models.head  # noqa: F401
from neutron.wsgi.api import application  # noqa: F401
