"""python -m nova_schema SETTINGS CELL0_URL: nova-manage's set-up steps in one process, since importing Nova is slow."""

import sys

from nova import config, objects
from nova.cmd import manage

settings, cell0 = sys.argv[1:]
config.parse_args(["nova-manage"], default_config_files=[settings])
objects.register_all()
cells = manage.CellV2Commands()
manage.ApiDbCommands().sync()
# Not this lab's own transport, since other labs copy the databases.
failed = cells.map_cell0(cell0) or cells.create_cell(name="cell1", transport_url="fake:/")
sys.exit(failed or manage.DbCommands().sync())
