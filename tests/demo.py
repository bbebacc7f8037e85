"""python -m tests.demo: the collection's main job, on a cloud that lasts as long as the demo."""

import shlex
import sys
import tempfile
from pathlib import Path

from tests.environment import CACHE, SetupError
from tests.lab import Lab, LabError
from tests.support.api import Api
from tests.support.devices import LAB_ADDRESSES, SimulatedHost
from tests.support.playbooks import ansible_playbook

LOGIN = ("-e", "baremetal_cloud=lab-system")
PAGE = CACHE / "demo-report.html"


def play(title, playbook, *flags, expect, lab=None):
    arguments = [f"rackwright.openstack.{playbook}", *flags]
    print(f"\n=== {title}\n$ ansible-playbook {shlex.join(arguments)}", flush=True)
    colour = {"ANSIBLE_FORCE_COLOR": int(sys.stdout.isatty()), "ANSIBLE_DISPLAY_SKIPPED_HOSTS": 0}
    output = ansible_playbook(*arguments, lab=lab, **colour).stdout
    print(output.rstrip(), flush=True)
    if not all(words in output for words in expect):
        sys.exit(f"The demo expected {' and '.join(expect)} in the output above.")


def reclaim(lab):
    print("\n=== One-time-use devices. Nova and Placement are real; each device is SIMULATED by a text file")
    api, host = Api(lab), SimulatedHost(Path(lab.directory, "compute1"))
    flavor = api.add_flavor("all-nvme", {"pci_passthrough:alias": f"nvme:{len(LAB_ADDRESSES)}"})

    def boot(name, expected):
        status = api.boot(name, flavor)["status"]
        print(f"server {name}: {status}; simulated device 1 holds: {host.content(LAB_ADDRESSES[0]).read_text()}")
        if status != expected:
            sys.exit(f"The demo expected {expected}.")

    boot("first", "ACTIVE")
    for address in LAB_ADDRESSES:
        host.content(address).write_text("the first tenant's data")
    api.delete_servers()
    print("server first is deleted, and its devices stay burned")
    boot("too-early", "ERROR")
    why = ("explain", "-e", "server=too-early", "-e", f"scheduler={lab.etc / 'nova.conf'}")
    play("Tell why no host took it", *why, expect=["no host takes it", "PCI alias nvme", "failed=0"], lab=lab)
    title = "Clean the simulated devices, prove it, and release them"
    play(title, "reclaim_devices", "-i", str(host.inventory()), expect=["4 free", "failed=0"], lab=lab)
    boot("second", "ACTIVE")


def main():
    flawed = ("check", "-e", "site=docs/examples/flawed")
    play("Find the mistakes in a flawed site, with no cloud", *flawed, expect=["ERROR", "failed=1"])
    print("\n=== Start the lab: real OpenStack services, on loopback", flush=True)
    with tempfile.TemporaryDirectory() as folder, Lab(folder, lambda message: print(message, flush=True)) as lab:
        lab.start()
        for name in ("metal1", "metal2"):
            Api(lab).add_node(name, deploy_interface="direct")
        print("enrolled two nodes with fake hardware")
        site = ("site", "-e", "site=docs/examples/site", *LOGIN, "--diff")
        play("Apply the example site", *site, expect=["changed=5", "failed=0"], lab=lab)
        play("Apply it again: nothing changes", *site, expect=["changed=0", "failed=0"], lab=lab)
        plans = ["raid.apply_configuration", "failed=0"]
        play("Show what each bare metal flavor will do to a node", "deploy_plans", *LOGIN, expect=plans, lab=lab)
        reclaim(lab)
        audit = ("audit", "-e", "site=docs/examples/site", *LOGIN, "-e", f"report_html={PAGE}")
        play("Audit the cloud against the site, and write a page", *audit, expect=[str(PAGE), "failed=0"], lab=lab)
    print("\n=== The lab is stopped. For one that keeps running: make lab")
    print(f"=== Open the report in a browser: {PAGE}")


if __name__ == "__main__":
    try:
        main()
    except (LabError, SetupError) as error:
        sys.exit(str(error))
