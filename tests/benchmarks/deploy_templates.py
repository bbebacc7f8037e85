import json
import random
import sqlite3
import statistics
import time
import uuid
from contextlib import closing

from tests.support import core
from tests.support.api import Api, Requests
from tests.support.templates import bios, raid, template

from .measure import ROUNDS

NODES, FLAVORS = 5000, 100
TEMPLATES = [template(bios(Profile=f"p{n}") if n % 2 else raid(size_gb=n + 1), name=f"CUSTOM_T{n}") for n in range(30)]
SYSTEM = {"cloud": "lab-system"}


def _with_templates(bench):
    bench.lab.start("ironic")
    playbook = bench.playbook(
        "templates", {"rackwright.openstack.deploy_templates": {"templates": TEMPLATES, **SYSTEM}}
    )
    bench.once(playbook)
    return playbook


def no_change(bench):
    print("No change on 30 deploy templates", flush=True)
    playbook = _with_templates(bench)
    with Requests(bench.lab) as requests:
        bench.unchanged(playbook)
    bench.report("template requests", len(requests.to("ironic", "deploy_templates")), most=1)
    (ours,) = bench.in_turns(playbook)
    options = {"name": "{{ item.name }}", "steps": "{{ item.steps }}", **SYSTEM}
    bench.beside_peer("baremetal_deploy_template", options, TEMPLATES, ours, least=10)


def planning(bench):
    print(f"Planning {FLAVORS} flavors on {NODES:,} nodes", flush=True)
    _with_templates(bench)
    bench.lab.start("nova")
    api = Api(bench.lab)
    _enrol(api)
    specs = {f"bm{number}": _specs(number) for number in range(FLAVORS)}
    for name, one in specs.items():
        api.add_flavor(name, one)
    with Requests(bench.lab) as requests:
        bench.once(
            bench.playbook("plans", {"rackwright.openstack.deploy_plan_info": {"baremetal_cloud": "lab-system"}})
        )
    bench.report("node requests (pages of 1,000)", len(requests.to("ironic", "/nodes")), most=NODES // 1000 + 1)
    api.delete_flavors()

    ironic = core("services.ironic").Ironic(core("cloud").Cloud(core("options").Connection(api.clouds["lab-system"])))
    model, templates, fetches, plans = core("deploy_templates.model"), ironic.templates(), [], []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        bodies = ironic.nodes()
        fetched = time.perf_counter()
        nodes = [model.node_from_ironic(body) for body in bodies]
        drivers = core("deploy_templates.drivers").Drivers(core("releases").NEWEST)
        matching = core("deploy_templates.check.matching").Matching(
            [model.template_from_ironic(one) for one in templates], nodes, drivers
        )
        flavors, _ = matching.flavors(specs), matching.templates()
        fetches.append(fetched - began)
        plans.append(time.perf_counter() - fetched)
    assert (len(nodes), sum(bool(flavor["plans"]) for flavor in flavors)) == (NODES, FLAVORS)
    fetch, plan = statistics.median(fetches), statistics.median(plans)
    bench.report("planning / fetching the nodes", plan / fetch, most=1, detail=f"{plan:.2f} s, {fetch:.2f} s")


def _specs(number):
    zeroes = {f"resources:{name}": "0" for name in ("VCPU", "MEMORY_MB", "DISK_GB")}
    traits = {f"trait:CUSTOM_T{one}": "required" for one in (number // 15 * 2, number % 15 * 2 + 1)}
    return {f"resources:CUSTOM_CLASS_{number % 5}": "1", **zeroes, **traits}


def _enrol(api):
    """One node goes through the API, and its row is copied: enrolling each would take many minutes."""
    api.add_node("n0", deploy_interface="direct")
    dice = random.Random(NODES)
    with closing(sqlite3.connect(api.lab.state / "ironic.db", timeout=60)) as database, database:
        database.row_factory = sqlite3.Row
        first = dict(database.execute("select * from nodes").fetchone())
        insert = f"insert into nodes ({', '.join(map(json.dumps, first))}) values ({', '.join('?' * len(first))})"
        for number in range(1, NODES):
            node = first | {"id": None, "uuid": str(uuid.uuid4()), "name": f"n{number}"}
            node |= {"resource_class": f"class-{number % 5}", "raid_interface": dice.choice(("redfish", "agent"))}
            row = database.execute(insert, list(node.values())).lastrowid
            traits = [(row, one["name"]) for one in dice.sample(TEMPLATES, 10)]
            database.executemany("insert into node_traits (node_id, trait, version) values (?, ?, '1.0')", traits)
