"""python -m tests.screenshot: audit a lab that has some faults, and make docs/images/report.png. Needs root."""

import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.environment import ROOT, run, system
from tests.lab import Lab
from tests.support.api import Api
from tests.support.browser import Browser
from tests.support.compute_host import SECRET, ComputeHost
from tests.support.datapath import VM1, VM2, apply, listed
from tests.support.devices import Providers
from tests.support.metadata import MetadataServer
from tests.support.playbooks import ansible_playbook

IMAGE = ROOT / "docs/images/report.png"
PAGE = ROOT / ".cache/screenshot.html"
SITE = ("-e", "site=docs/examples/site", "-e", "baremetal_cloud=lab-system")


def prepare_cloud(lab):
    lab.start("nova", "neutron", "glance", "ironic")
    api = Api(lab)
    for name in ("metal1", "metal2"):
        uuid = api.add_node(name, deploy_interface="direct")
    done = ansible_playbook("rackwright.openstack.site", *SITE, lab=lab)
    if done.returncode:
        sys.exit(done.stdout)
    api("ironic", "DELETE", f"/v1/nodes/{uuid}/traits/CUSTOM_BM_CONFIG_BIOS_VMX_OFF")
    api.add_flavor("m1.pinned", {"hw_cpu_policy": "dedicated"})
    api.add_flavor("m1.windows", {"hw:cpu_sockets": "2", "hw:cpu_cores": "2", "hw:cpu_threads": "1"}, vcpus=8)
    providers = Providers(api)
    burned, used, *_ = providers.of_the_lab().values()
    providers.allocate(used)
    for provider in (burned, used):
        providers.reserve(provider)


def prepare_hosts(stack):
    """The inventory of two hosts with a real datapath, one of which has lost its haproxy."""
    hosts = {}
    for name in ("compute1", "compute2"):
        host = stack.enter_context(ComputeHost())
        stack.enter_context(MetadataServer(host.outer_listener, SECRET))
        host.plug_idle([VM1, VM2])
        apply(host, ports=listed(VM1, VM2), lease=0)
        hosts[name] = {"metadata_datapath_state_dir": str(host.state_dir)}
    host.kill_haproxy()
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    return {"compute": {"hosts": hosts, "vars": {**local, "metadata_datapath_become": False}}}


def main():
    system.require("pngquant")
    PAGE.unlink(missing_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        lab = stack.enter_context(Lab(folder / "lab"))
        prepare_cloud(lab)
        inventory = folder / "inventory.json"
        inventory.write_text(json.dumps(prepare_hosts(stack)))
        arguments = ("-i", inventory, *SITE, "-e", f"report_html={PAGE}")
        output = ansible_playbook("rackwright.openstack.audit", *arguments, lab=lab).stdout
    if not PAGE.exists():
        sys.exit(output)
    IMAGE.parent.mkdir(exist_ok=True)
    with Browser() as browser:
        browser.open(PAGE)
        IMAGE.write_bytes(browser.screenshot())
    run("pngquant", "--force", "--nofs", "--strip", "--output", IMAGE, "128", IMAGE)
    print(f"{IMAGE.relative_to(ROOT)}: {IMAGE.stat().st_size // 1000} kB, from {PAGE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
