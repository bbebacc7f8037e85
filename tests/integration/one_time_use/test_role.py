"""The playbook reclaim_devices on real Placement, with simulated devices."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import sysfs
from tests.support.api import Requests
from tests.support.devices import SimulatedHost
from tests.support.playbooks import ansible_playbook, write_playbook
from tests.support.proxy import Proxy

ADDRESSES = [f"0000:0{bus}:00.0" for bus in "abcdef"]


def reclaim(lab, inventory, *flags):
    arguments = ("rackwright.openstack.reclaim_devices", "-i", inventory, *flags)
    return ansible_playbook(*arguments, lab=lab, ANSIBLE_SHOW_CUSTOM_STATS=1)


def add_host(providers, folder, name, count):
    host = SimulatedHost(folder / name, ADDRESSES[:count], name)
    for address in ADDRESSES[:count]:
        host.content(address).write_text("secret")
    return host, [providers.add(f"{name}_{address.upper()}") for address in ADDRESSES[:count]]


def set_for(inventory, host, **variables):
    settings = json.loads(inventory.read_text())
    settings["compute"]["hosts"][host] |= variables
    inventory.write_text(json.dumps(settings))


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
    set_for(inventory, "cmp_1", one_time_use_profiles=profiles)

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


def test_a_hold_that_matches_nothing_stops_the_erasing_but_not_the_burning(lab, providers, tmp_path):
    host, (recreated, burned) = add_host(providers, tmp_path, "cmp_1", 2)
    providers.reserve(burned)
    done = reclaim(lab, host.inventory(hold=["11111111-1111-4111-8111-111111111111"]))
    assert (done.returncode, "holds nothing" in done.stdout) == (2, True), done.stdout
    assert (host.erasures(), providers.reserved(recreated), providers.reserved(burned)) == ([], 1, 1)


def test_hosts_that_are_given_one_name_are_left_alone(lab, providers, tmp_path):
    host, (burned,) = add_host(providers, tmp_path, "cmp_1", 1)
    other, _ = add_host(providers, tmp_path, "cmp_2", 1)
    providers.reserve(burned)
    tasks = [{"import_role": {"name": "rackwright.openstack.one_time_use"}}]
    play = write_playbook(tmp_path / "play.json", tasks, hosts="compute", serial=1)
    done = ansible_playbook(play, "-i", other.inventory(host), "-e", "one_time_use_host=cmp_1", lab=lab)
    assert (other.erasures(), providers.reserved(burned)) == ([], 1)
    assert (done.returncode, "More than one host" in done.stdout) == (2, True), done.stdout


def test_answers_as_text_a_first_host_that_is_down_and_become_for_all(lab, api, providers, tmp_path):
    down, _ = add_host(providers, tmp_path, "cmp_0", 0)
    host, made = add_host(providers, tmp_path, "cmp_1", 3)
    providers.allocate(providers.add("cmp_0_0000:0A:00.0"))
    down.root.mkdir()
    connection = json.dumps({"cloud": api.clouds["lab"]})
    answers = {"hold": f"{made[0]}\n{made[1]}\n", "hold_aggregates": "", "ignore": "", "connection": connection}
    inventory = down.inventory(host, **answers)
    set_for(inventory, "cmp_1", ansible_become=False)
    (down.root / "group_vars").mkdir()
    (down.root / "group_vars/all.json").write_text('{"ansible_become": true, "ansible_become_exe": "false"}')
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = {"ansible_host": "127.0.0.1", "ansible_port": closed.getsockname()[1]}
        set_for(inventory, "cmp_0", ansible_connection="ssh", **place)
        done = reclaim(lab, inventory, "--become", "-vvv")
    assert (done.returncode, host.erasures()) == (4, ADDRESSES[2:3]), done.stdout
    assert [providers.reserved(one) for one in made] == [1, 1, 0]
    assert "code: exposed-device" in done.stdout.partition("CUSTOM STATS")[2]
    assert lab.credentials()["password"] not in done.stdout


@pytest.mark.long
def test_a_failure_later_in_the_run_loses_neither_the_restart_nor_the_records(lab, api, providers, tmp_path):
    host, (burned,) = add_host(providers, tmp_path, "cmp_1", 1)
    providers.reserve(burned)
    (tmp_path / "nova.conf").write_text("[DEFAULT]\n")
    settings = {
        "device_spec": [{"address": ADDRESSES[0], "resource_class": "NVME", "one_time_use": True}],
        "nova_conf": str(tmp_path / "nova.conf"),
        "restart_command": f"touch {tmp_path}/restarted",
    }
    tasks = [{"import_role": {"name": "rackwright.openstack.one_time_use"}}]
    play = write_playbook(tmp_path / "play.json", tasks, hosts="compute")

    def fail_after_the_release(request):
        return request.forward() if providers.reserved(burned) else (403, {})

    with Proxy(lab.url("placement"), fail_after_the_release) as proxy:
        inventory = host.inventory(connection={"cloud": api.through(proxy, "placement")}, **settings)
        done = ansible_playbook(play, "-i", inventory, lab=lab, ANSIBLE_SHOW_CUSTOM_STATS=1)
    returned = "outcome: cleaned" in done.stdout.partition("CUSTOM STATS")[2]
    assert (done.returncode, (tmp_path / "restarted").exists(), returned) == (2, True, True), done.stdout


def test_a_gap_in_the_scan_cannot_be_silenced_into_losing_a_burn(lab, providers, tmp_path):
    host = SimulatedHost(tmp_path, ADDRESSES[:2], "cmp_1")
    providers.add(f"cmp_1_{ADDRESSES[0].upper()}", inventories={})
    providers.add(f"cmp_1_{ADDRESSES[1].upper()}")
    conf = tmp_path / "nova.conf"
    before = f"[pci]\ndevice_spec = {json.dumps({'address': ADDRESSES[0], 'one_time_use': 'true'})}\n"
    conf.write_text(before)
    spec = [{"address": ADDRESSES[1], "one_time_use": True}]
    inventory = host.inventory(device_spec=spec, nova_conf=str(conf), ignore=["unreadable-device"])
    done = ansible_playbook("rackwright.openstack.enable_devices", "-i", inventory, lab=lab)
    assert (conf.read_text(), "code: burn-lost" in done.stdout) == (before, True), done.stdout


@pytest.mark.long
def test_hosts_that_skip_a_part_and_a_host_of_another_cloud(lab, providers, tmp_path):
    (first, (own,)), (second, (next_one,)), (foreign, (like_named,)) = (
        add_host(providers, tmp_path, f"cmp_{number}", 1) for number in (1, 2, 3)
    )
    (tmp_path / "nova.conf").write_text("[DEFAULT]\n")
    inventory = first.inventory(second, foreign, nova_conf=str(tmp_path / "nova.conf"))
    set_for(inventory, "cmp_3", one_time_use_connection={"region_name": "RegionTwo"})

    def part(how, name, *hosts):
        role = {"name": "rackwright.openstack.one_time_use", "tasks_from": name}
        return {f"{how}_role": role, "when": f"inventory_hostname in {list(hosts)}"}

    tasks = [part("import", "enable", "cmp_2"), part("include", "reclaim", "cmp_1", "cmp_3")]
    play = write_playbook(tmp_path / "play.json", [*tasks, part("include", "reclaim", "cmp_2")], hosts="compute")
    done = ansible_playbook(play, "-i", inventory, lab=lab)
    assert (done.stdout.count("failed=0"), "A run serves one cloud" in done.stdout) == (2, True), done.stdout
    assert [host.erasures() for host in (first, second, foreign)] == [ADDRESSES[:1], ADDRESSES[:1], []]
    assert [providers.reserved(one) for one in (own, next_one, like_named)] == [0, 0, 0]
