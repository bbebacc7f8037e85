"""A site and an inventory for many made-up compute hosts."""

import json
import sys

from .devices import SimulatedHost
from .sites import write_site

ADDRESS = "0000:0a:00.0"


def write_fleet(folder, count, group="compute"):
    """The hosts, and the flags that name their inventory and a site with a section for each."""
    hosts = [SimulatedHost(folder / f"fleet{number}", [ADDRESS], f"fleet{number}") for number in range(count)]
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable, "one_time_use_become": False}
    own = {
        host.name: {
            "one_time_use_host": host.name,
            "one_time_use_root": str(host.root),
            "one_time_use_records_dir": str(host.records),
        }
        for host in hosts
    }
    (folder / "inventory.json").write_text(json.dumps({group: {"hosts": own, "vars": local}}))
    sections = {host.name: {"profiles": host.profiles()} for host in hosts}
    site = write_site(folder / "site", {"one_time_use.yml": {"hosts": sections}})
    return hosts, ("-i", folder / "inventory.json", "-e", f"site={site}")


def logins_in(requests):
    return [line for line in requests.to("keystone", "/auth/tokens") if " POST " in line]
