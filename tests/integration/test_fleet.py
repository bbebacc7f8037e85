"""What a run shares among its hosts and tasks: one reading of the site, and one login for each cloud."""

import json
import re
import sys

import pytest

from tests.integration.test_site import encrypt
from tests.support.api import Requests
from tests.support.fleet import ADDRESS, logins_in, write_fleet
from tests.support.playbooks import ansible_playbook, write_playbook
from tests.support.sites import write_site

_TOKEN = re.compile(r"gAAAAA[\w-]{100,}")
_REVOKE = """
import glob, json, shutil, sys, urllib.request
folder, url, copy = sys.argv[1:]
(path,) = glob.glob(f"{folder}/*/token-*")
shutil.copy(path, copy)
token = json.load(open(path))["auth_token"]
headers = {"X-Auth-Token": token, "X-Subject-Token": token}
urllib.request.urlopen(urllib.request.Request(f"{url}/auth/tokens", headers=headers, method="DELETE"))
"""


def test_all_batches_take_the_settings_from_one_reading_and_log_in_once(lab, providers, tmp_path):
    hosts, flags = write_fleet(tmp_path, 4, "nvme")
    made = [providers.add(f"{host.name}_{ADDRESS.upper()}", reserved=1) for host in hosts]
    settings = {"cloud": "lab", "one_time_use_group": "nvme", "batch_size": 2, "one_time_use_hold": ["fleet2_*"]}
    settings |= {"one_time_use_concurrency": 2, "metadata_datapath_secret": "never-shown"}
    vault = encrypt(tmp_path, write_site(tmp_path / "site", {"Settings.JSON": settings}) / "Settings.JSON")
    arguments = (*flags, *vault, "-e", "one_time_use_erase=true", "--limit", "!fleet3", "-vvvv")
    with Requests(lab) as requests:
        done = ansible_playbook("rackwright.openstack.reclaim_devices", *arguments, lab=lab, OS_CLOUD="no-such-cloud")
    assert done.returncode == 0, done.stdout[-6000:]
    assert [providers.reserved(one) for one in made] == [0, 0, 1, 1]
    assert (done.stdout.count("PLAY [Clean"), len(logins_in(requests))) == (2, 1)
    assert re.findall(r"Reading the site's file \S+/(\S+)", done.stdout) == ["Settings.JSON", "one_time_use.yml"]
    assert ("never-shown" in done.stdout, _TOKEN.findall(done.stdout)) == (False, [])


@pytest.mark.long
def test_a_shared_token_serves_only_its_own_login_is_replaced_if_revoked_and_ends_with_the_run(lab, nova, tmp_path):
    def devices(**login):
        return {"rackwright.openstack.one_time_devices_info": login}

    def refused(words, **login):
        return devices(**login) | {"register": "said", "failed_when": f"'{words}' not in said.msg | default('')"}

    wrong = nova.clouds["lab"] | {"auth": nova.clouds["lab"]["auth"] | {"password": "mistaken-word"}}
    revoke = [sys.executable, "-c", _REVOKE, str(tmp_path / "local"), lab.url("keystone"), str(tmp_path / "token")]
    tasks = [
        devices(),
        devices(),
        {"command": {"argv": revoke}},
        # Placement may remember the token as good, and Nova has not seen it.
        *[{"rackwright.openstack.flavors_info": {}}] * 2,
        refused("403", cloud="lab-member"),
        refused("Could not log in", cloud=wrong),
        devices(),
    ]
    play = write_playbook(tmp_path / "play.json", tasks)
    with Requests(lab) as requests:
        done = ansible_playbook(play, "-vvvv", lab=lab, ANSIBLE_LOCAL_TEMP=tmp_path / "local")
    assert done.returncode == 0, done.stdout[-6000:]
    assert [line.split()[3] for line in logins_in(requests)] == ["201", "201", "201", "401"]
    assert [line.split()[3] for line in requests.to("nova", "/flavors")].count("401") == 1
    token = tmp_path / "token"
    assert (bool(_TOKEN.match(json.loads(token.read_text())["auth_token"])), token.stat().st_mode & 0o77) == (True, 0)
    assert (_TOKEN.findall(done.stdout), list((tmp_path / "local").iterdir())) == ([], [])
