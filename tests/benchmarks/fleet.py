"""What many hosts cost the controller, in CPU time."""

import json
import os

from tests.environment import ROOT
from tests.support.api import Api, Requests
from tests.support.devices import Providers
from tests.support.fleet import ADDRESS, logins_in, write_fleet
from tests.support.playbooks import BIN, write_playbook

# For a quick look: FLEET_SCALE=0.1
_SCALE = float(os.environ.get("FLEET_SCALE", "1"))
IDLE_HOSTS, FILE_HOSTS = ([max(round(size * _SCALE), 1) for size in sizes] for sizes in ((20, 200), (50, 200, 500)))
ROUNDS = 3


def idle(bench):
    print("An idle reclaim_devices, with one clean device a host", flush=True)
    bench.lab.start("placement")
    providers = Providers(Api(bench.lab))
    ping = write_playbook(bench.folder / "ping.json", [{"ping": {}}], hosts="compute")
    for count in IDLE_HOSTS:
        hosts, flags = write_fleet(bench.folder / f"idle{count}", count)
        for host in hosts:
            providers.add(f"{host.name}_{ADDRESS.upper()}")
        reclaim = [BIN / "ansible-playbook", "rackwright.openstack.reclaim_devices", *flags]
        bench.once([*reclaim, "-e", "one_time_use_adopt=true"])
        with Requests(bench.lab) as requests:
            bench.unchanged(reclaim)
        bench.report(f"logins at {count} hosts", len(logins_in(requests)), least=1, most=3)
        ours, pinged = bench.in_turns(reclaim, [BIN / "ansible-playbook", ping, *flags], rounds=ROUNDS)
        detail = f"{ours.cpu:.1f} s, {pinged.cpu:.1f} s"
        bench.report(f"CPU / that of one ping a host, at {count} hosts", ours.cpu / pinged.cpu, most=3, detail=detail)
        providers.clear()


def host_file(bench):
    print("Taking each host's settings from a file with a section for each", flush=True)
    # The playbook's own play, less the role.
    play = bench.folder / "settings.play.json"
    hosts = "{{ lookup('rackwright.openstack.playbook_options', 'hosts', role='one_time_use') }}"
    take = {"import_tasks": str(ROOT / "playbooks/tasks/site_variables.yml"), "vars": {"site_role": "one_time_use"}}
    write_playbook(play, [take], hosts=hosts)
    commands = [
        [BIN / "ansible-playbook", play, *write_fleet(bench.folder / f"file{count}", count)[1]]
        for count in (1, *FILE_HOSTS)
    ]
    start, *costs = bench.in_turns(*commands, rounds=ROUNDS)
    each = [(cost.cpu - start.cpu) / (count - 1) for cost, count in zip(costs, FILE_HOSTS, strict=True)]
    detail = ", ".join(f"{cost.cpu:.1f} s at {count}" for cost, count in zip(costs, FILE_HOSTS, strict=True))
    what = f"CPU a host at {FILE_HOSTS[-1]} hosts / at {FILE_HOSTS[0]}"
    bench.report(what, each[-1] / each[0], most=1.5, detail=detail)


def site_logins(bench):
    print("A site that changes nothing", flush=True)
    bench.lab.start("nova", "ironic")
    api = Api(bench.lab)
    api.add_node("fleet-metal")
    variables = {"site": str(ROOT / "docs/examples/site"), "baremetal_cloud": "lab-system"}
    site = [BIN / "ansible-playbook", "rackwright.openstack.site", "-e", json.dumps(variables)]
    bench.once(site)
    with Requests(bench.lab) as requests:
        bench.unchanged(site)
    bench.report("logins for each of its two clouds", len(logins_in(requests)) / 2, least=1, most=1)
    api.delete_flavors()
    api.empty_ironic()
