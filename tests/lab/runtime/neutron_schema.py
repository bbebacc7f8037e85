"""python -m neutron_schema URL: Neutron's migrations fail on SQLite, so its tables are made from its models."""

import sys

import sqlalchemy
from neutron.db.migration.models import head

head.get_metadata().create_all(sqlalchemy.create_engine(sys.argv[1]))
