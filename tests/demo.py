"""python -m tests.demo: the collection's main job, on a cloud that lasts as long as the demo."""

import shlex
import sys
import tempfile

from tests.environment import SetupError
from tests.lab import Lab, LabError
from tests.support.playbooks import ansible_playbook


def play(title, playbook, site, *flags, expect, lab=None):
    arguments = [f"rackwright.openstack.{playbook}", "-e", f"site=docs/examples/{site}", *flags]
    print(f"\n=== {title}\n$ ansible-playbook {shlex.join(arguments)}", flush=True)
    colour = {"ANSIBLE_FORCE_COLOR": int(sys.stdout.isatty()), "ANSIBLE_DISPLAY_SKIPPED_HOSTS": 0}
    output = ansible_playbook(*arguments, lab=lab, **colour).stdout
    print(output.rstrip(), flush=True)
    if not all(words in output for words in expect):
        sys.exit(f"The demo expected {' and '.join(expect)} in the output above.")


def main():
    play("Find the mistakes in a flawed catalog, with no cloud", "check", "flawed", expect=["ERROR", "failed=1"])
    print("\n=== Start the lab: real OpenStack services, on loopback", flush=True)
    with tempfile.TemporaryDirectory() as folder, Lab(folder, lambda message: print(message, flush=True)) as lab:
        lab.start("nova")
        play("Apply the example site", "site", "site", "--diff", expect=["changed=1", "failed=0"], lab=lab)
        play("Apply it again: nothing changes", "site", "site", "--diff", expect=["changed=0", "failed=0"], lab=lab)
    print("\n=== The lab is stopped. For one that keeps running: make lab")


if __name__ == "__main__":
    try:
        main()
    except (LabError, SetupError) as error:
        sys.exit(str(error))
