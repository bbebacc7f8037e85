"""The playbook reclaim_devices on real Placement, with simulated devices."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from tests.support import sysfs
from tests.support.api import Requests
from tests.support.devices import SimulatedHost
from tests.support.playbooks import ansible_playbook

ADDRESSES = [f"0000:0{bus}:00.0" for bus in "abcdef"]


def reclaim(lab, inventory, *flags):
    arguments = ("rackwright.openstack.reclaim_devices", "-i", inventory, *flags)
    return ansible_playbook(*arguments, lab=lab, ANSIBLE_SHOW_CUSTOM_STATS=1)


def add_host(providers, folder, name, count):
    host = SimulatedHost(folder / name, ADDRESSES[:count], name)
    for address in ADDRESSES[:count]:
        host.content(address).write_text("secret")
    return host, [providers.add(f"{name}_{address.upper()}") for address in ADDRESSES[:count]]


def test_a_pool_in_every_state(lab, providers, tmp_path):
    host, made = add_host(providers, tmp_path, "cmp_1", 6)
    burned, unproven, exposed, held, held_and_free, assigned = made
    other, (others,) = add_host(providers, tmp_path, "cmp_2", 1)
    of_a_host_that_is_down = providers.add("cmp_3_0000:0A:00.0")
    for provider in (exposed, of_a_host_that_is_down):
        providers.allocate(provider)
    for provider in (burned, held, assigned, others):
        providers.reserve(provider)
    sysfs.add_domain(host.root, ADDRESSES[5])
    profiles = host.profiles()
    profiles[0]["steps"][0]["argv"].append("firmware-password")
    inventory = host.inventory(other, hold=[held, held_and_free])
    settings = json.loads(inventory.read_text())
    settings["compute"]["hosts"]["cmp_1"]["one_time_use_profiles"] = profiles
    inventory.write_text(json.dumps(settings))

    with Requests(lab) as dry:
        predicted = reclaim(lab, inventory, "--check", "--diff", "-vvv")
    assert (dry.writes, host.erasures(), host.records.exists()) == ([], [], False)
    assert predicted.stdout.count("action: cleaned") == 3, predicted.stdout

    done = reclaim(lab, inventory, "--diff", "-vvv")
    assert (sorted(host.erasures()), other.erasures()) == (ADDRESSES[:2], ADDRESSES[:1]), done.stdout
    everything = (*made, others, of_a_host_that_is_down)
    assert [one for one in everything if not providers.reserved(one)] == [burned, unproven, others]
    assert done.returncode == predicted.returncode == 2
    assert "[device-busy]" in done.stdout
    assert done.stdout.partition("CUSTOM STATS")[2].count("outcome: cleaned") == 3
    assert "firmware-password" not in done.stdout + predicted.stdout


def test_two_runs_at_once_clean_each_device_once(lab, providers, tmp_path):
    host, made = add_host(providers, tmp_path, "cmp_1", 3)
    for provider in made:
        providers.reserve(provider)
    inventory = host.inventory(profiles=host.profiles('sleep 2; printf blank > "$1/$2.txt"'))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: reclaim(lab, inventory, "-e", "cloud=lab"), range(2)))
    assert [run.returncode for run in runs] == [0, 0], runs[0].stdout + runs[1].stdout
    assert (sorted(host.erasures()), [providers.reserved(one) for one in made]) == (ADDRESSES[:3], [0, 0, 0])


def test_the_machine_and_not_the_inventory_says_which_devices_are_its_own(lab, providers, tmp_path):
    host, (own,) = add_host(providers, tmp_path, os.uname().nodename, 1)
    host.name = "alias"
    foreign = providers.add(f"alias_{ADDRESSES[0].upper()}", reserved=1)
    done = reclaim(lab, host.inventory(host="", adopt="yes", concurrency="2"))
    assert done.returncode == 0, done.stdout
    assert (host.erasures(), providers.reserved(foreign)) == ([], 1)
    assert json.loads((host.records / f"{ADDRESSES[0]}.json").read_text())["in_pool"]["uuid"] == own
