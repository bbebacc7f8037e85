"""flavor_fit_info on real Nova, Placement and Glance, with hosts of every shape."""

import json
import uuid
from contextlib import contextmanager

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import call_module, codes, failure_of
from tests.support.paper_hosts import OWNED, SHARES
from tests.support.playbooks import run_tasks
from tests.support.proxy import Proxy
from tests.support.servers import cell_down

SMALL = {"name": "f", "vcpus": 1, "ram": 512, "disk": 1}
PAPER = {"trait:CUSTOM_PAPER": "required"}
SPECS_FILTER = {"enabled_filters": ["ComputeFilter", "AggregateInstanceExtraSpecsFilter"]}
ISOLATING = {"enable_isolated_aggregate_filtering": True}
SSD = "aggregate_instance_extra_specs:ssd"


def fit(specs=None, sizes=None, **options):
    """The entry, with the findings' messages under `said`."""
    result = call_module("flavor_fit_info", flavors=[SMALL | (sizes or {}) | {"extra_specs": specs or {}}], **options)
    (entry,) = result["flavors"]
    assert entry["funnel"][0]["left"] - sum(one["count"] for one in entry["causes"]) == entry["funnel"][-1]["left"]
    return entry | {"said": " ".join(one["message"] for one in result["findings"]), "result": result}


def causes(entry):
    return {host: one["cause"] for one in entry["causes"] for host in one["hosts"]}


@pytest.fixture
def aggregate(nova, paper_hosts):
    made = []

    def add(name, hosts, **metadata):
        body = nova("nova", "POST", "/os-aggregates", {"aggregate": {"name": name}})["aggregate"]
        made.append((f"/os-aggregates/{body['id']}", hosts))
        for action in ({"set_metadata": {"metadata": metadata}}, *({"add_host": {"host": host}} for host in hosts)):
            nova("nova", "POST", f"{made[-1][0]}/action", action)

    yield add
    for path, hosts in made:
        for host in hosts:
            nova("nova", "POST", f"{path}/action", {"remove_host": {"host": host}})
        nova("nova", "DELETE", path)


@contextmanager
def image(nova, name, size=1024, **fields):
    body = {"name": name, "disk_format": "raw", "container_format": "bare", "visibility": "public", **fields}
    made = nova("glance", "POST", "/v2/images", body)["id"]
    if size:
        headers = {"Content-Type": "application/octet-stream"}
        nova("glance", "PUT", f"/v2/images/{made}/file", data=bytes(1024), headers=headers)
        nova.lab.execute("glance", "update images set size = ? where id = ?", size, made)
    try:
        yield made
    finally:
        nova("glance", "DELETE", f"/v2/images/{made}")


def join(nova, providers, aggregates):
    for provider in providers:
        path = f"/resource_providers/{provider}/aggregates"
        nova("placement", "PUT", path, nova("placement", "GET", path) | {"aggregates": aggregates})


def test_each_host_gets_its_first_cause_and_the_rest_their_capacity(nova, paper_hosts):
    stock = {"VCPU": 16, "MEMORY_MB": 8192, "DISK_GB": 100}
    for name, changes in {
        "roomy": {"VCPU": {"total": 8, "reserved": 2, "allocation_ratio": 2.0}},
        "small": {"VCPU": 3},
        "narrow": {"VCPU": {"total": 2, "allocation_ratio": 16.0}},
        "full": {"MEMORY_MB": {"total": 512, "reserved": 512}},
        "dead": {"VCPU": 8},
        "unmapped": {},
    }.items():
        paper_hosts.add(name, ["CUSTOM_PAPER"], **stock | changes)
    paper_hosts.add("metal", kind="ironic", CUSTOM_METAL=1)
    paper_hosts.silence("dead")
    paper_hosts.unmap("unmapped")
    entry = fit(PAPER, {"vcpus": 4}, explain=True)
    assert (entry["host_capacity"], entry["capacity"], entry["unchecked"]) == ({"roomy": 3}, 3, [])
    assert causes(entry) == {
        "unmapped": "unmapped is in Placement, and Nova lists no such host",
        "dead": "dead is down",
        "compute1": "compute1 lacks the trait CUSTOM_PAPER",
        "small": "small has 3 VCPU free, and 4 are needed",
        "narrow": "narrow has enough VCPU free, but does not give 4 to one server",
        "full": "full has no MEMORY_MB free",
        "metal": "metal is a bare metal node, and has no MEMORY_MB",
    }
    assert [one["left"] for one in entry["funnel"]] == [8, 7, 6, 5, 1]
    assert entry["nearest_miss"] == {"host": "dead", "cause": "dead is down"}
    assert "dead is down. Start nova-compute" in fit(PAPER | {"capabilities:host": "dead"})["said"]
    assert "discover_hosts" in fit(PAPER, {"vcpus": 16})["said"]
    metal = {f"resources:{name}": "0" for name in stock} | {"resources:CUSTOM_METAL": "1"}
    entry = fit(metal | {"capabilities:boot_mode": "uefi"})
    assert (entry["host_capacity"], "API does not show" in entry["unchecked"][0]) == ({"metal": 1}, True)


@pytest.mark.long
def test_a_limit_cuts_the_names_and_never_the_verdict(paper_hosts, monkeypatch):
    paper_hosts.add_all(
        [(f"p{n}", ["CUSTOM_PAPER"], "QEMU", {"VCPU": n, "MEMORY_MB": 8192, "DISK_GB": 99}) for n in range(1, 10)]
    )
    entry = fit(PAPER, limit=2)
    assert (entry["hosts"], entry["truncated"], entry["capacity"]) == (["p1", "p2"], True, 45)
    assert "nearest_miss" not in entry
    assert len(fit(PAPER, limit=2, explain=True)["hosts"]) == 9
    assert [one["cause"] for one in fit(PAPER, {"vcpus": 9})["causes"]][-1] == "5 other causes"
    last = PAPER | {"capabilities:host": "p9"}
    assert fit(last, limit=1)["hosts"] == ["p9"]
    assert "looks at only 8 candidates" in fit(last, scheduler={"max_placement_results": 8})["unchecked"][0]
    assert fit(last, scheduler={"max_placement_results": 9})["unchecked"] == []
    monkeypatch.setattr(core("scheduler.supply"), "_LEAST_LIMIT", 1)
    monkeypatch.setattr(core("scheduler.supply"), "_CANDIDATES_PER_PROVIDER", 0)
    cut = [fit(PAPER | {"capabilities:host": name}, {"vcpus": 8}) for name in ("p8", "p9")]
    assert [one["hosts"] for one in cut] == [["p8"], ["p9"]]
    assert sorted("cut short" in str(one["unchecked"]) for one in cut) == [False, True]


def test_children_add_up_and_a_shared_provider_counts_once(nova, paper_hosts):
    hosts = [paper_hosts.add(name, ["CUSTOM_PAPER"], VCPU=8, MEMORY_MB=8192) for name in ("a", "b", "apart")]
    join(nova, [*hosts[:2], paper_hosts.add_provider("ceph", [SHARES], DISK_GB=100)], [str(uuid.uuid4())])
    entry = fit(PAPER, {"disk": 20})
    assert (entry["host_capacity"], entry["capacity"]) == ({"a": 5, "b": 5}, 5)
    assert causes(entry)["apart"] == "apart has 0 DISK_GB free, and no provider that it shares has 20"
    assert fit(PAPER, {"disk": 2000}, boot_from_volume=True)["capacity"] == 24
    paper_hosts.add_provider("a_gpu0", ["CUSTOM_FAST"], "a", VGPU=3)
    paper_hosts.add_provider("a_gpu1", [], "a", VGPU=3)
    assert [fit({"resources:VGPU": count})["capacity"] for count in "124"] == [6, 2, 0]
    assert fit({"resources1:VGPU": "1", "trait1:CUSTOM_FAST": "required"})["capacity"] == 3
    apart = {"resources1:VGPU": "2", "resources2:VGPU": "2", "group_policy": "isolate"}
    assert fit(apart)["capacity"] == 1
    entry = fit(apart | {"resources3:VGPU": "1"})
    assert (entry["reason"], "request groups" in causes(entry)["a"]) == ("combination", True)


def test_a_server_belongs_to_the_host_whose_own_provider_it_takes_from(nova, providers, paper_hosts):
    filer = paper_hosts.add("filer", ["CUSTOM_PAPER", SHARES], VCPU=2, MEMORY_MB=8192, DISK_GB=5)
    join(nova, [filer, paper_hosts.add("a", ["CUSTOM_PAPER"], VCPU=8, MEMORY_MB=8192)], [str(uuid.uuid4())])
    entry = fit(PAPER)
    assert (entry["host_capacity"], entry["capacity"]) == ({"a": 5, "filer": 2}, 5)
    paper_hosts.add_provider("a_gpu", [], "a", VGPU={"total": 6, "min_unit": 2, "step_size": 2})
    assert fit({"resources:VGPU": "2"})["capacity"] == 3
    assert causes(fit({"resources:VGPU": "3"}))["a"] == "a has enough VGPU free, but does not give 3 to one server"
    device = next(iter(providers.of_the_lab().values()))
    (kind,) = nova("placement", "GET", f"/resource_providers/{device}/inventories")["inventories"]
    only_it = {f"resources:{name}": "0" for name in ("VCPU", "MEMORY_MB", "DISK_GB")} | {f"resources:{kind}": "1"}
    assert "only on child providers" in causes(fit(only_it))["compute1"]
    assert "No valid host" in nova.boot("lost", nova.add_flavor("device", only_it))["fault"]["message"]


def test_a_count_from_a_part_of_the_candidates_is_not_sure(paper_hosts, monkeypatch):
    paper_hosts.add("a")
    for number in range(4):
        paper_hosts.add_provider(f"a_gpu{number}", [], "a", VGPU=1)
    monkeypatch.setattr(core("scheduler.supply"), "_CANDIDATES_PER_PROVIDER", 0)
    for limit, expected in ((2, (2, True)), (5, (4, False))):
        monkeypatch.setattr(core("scheduler.supply"), "_LEAST_LIMIT", limit)
        entry = fit({"resources:VGPU": "1"})
        assert (entry["capacity"], "more servers may fit" in str(entry["unchecked"])) == expected


def test_a_host_without_novas_own_trait_is_not_sure(nova, paper_hosts):
    path = f"/resource_providers/{paper_hosts.add('a', ['CUSTOM_PAPER'])}/traits"
    nova("placement", "PUT", path, nova("placement", "GET", path) | {"traits": ["CUSTOM_PAPER"]})
    assert f"a lacks the trait {OWNED}" in fit(PAPER)["unchecked"][0]
    assert "No valid host" in nova.boot("lost", nova.add_flavor("paper", PAPER))["fault"]["message"]
    assert fit({"trait:CUSTOM_PAPER": "forbidden"})["unchecked"] == []


def test_a_server_on_a_volume_needs_no_disk_and_has_the_volumes_properties(lab, nova, project):
    lab.start("cinder")
    flavor = nova.add_flavor("huge", ram=64, disk=2000)

    def explained(name, device):
        assert nova.boot(name, flavor, imageRef="", block_device_mapping_v2=[device])["status"] == "ERROR"
        return call_module("flavor_fit_info", server=name, explain=True)["flavors"][0]

    entry = explained("foreign", project.boot_volume("root", img_hv_type="vmware", min_disk=1))
    assert (entry["fits"], "vmware" in causes(entry)["compute1"]) == (False, True)
    # Cinder makes this volume only once the server has a host, so nothing tells of its image.
    with image(nova, "foreign", img_hv_type="vmware") as made:
        device = {"boot_index": 0, "source_type": "image", "destination_type": "volume", "volume_size": 1}
        entry = explained("unmade", device | {"uuid": made})
    assert (entry["hosts"], "image could not be read" in entry["unchecked"][0]) == (["compute1"], True)


def test_devices_in_placement_are_counted_as_they_boot(lab, nova):
    stated = core("scheduler.settings").from_file("nova.conf", (lab.etc / "nova.conf").read_bytes())
    asked = [fit({"pci_passthrough:alias": text}, scheduler=stated) for text in ("nvme:2", "nvme:5", "nmve:1")]
    assert [(one["capacity"], one["reason"]) for one in asked] == [(2, None), (0, "filtered"), (0, "invalid")]
    assert "compute1 has 4 free of the PCI alias nvme, and 5 are needed" in asked[1]["said"]
    assert "Did you mean nvme?" in asked[2]["said"]


def test_zones_go_by_placement_and_the_default_zone_holds_nothing(nova, paper_hosts, aggregate):
    lost = [paper_hosts.add(name) for name in ("east1", "east2")][1]
    aggregate("east", ["east1", "east2"], availability_zone="east")
    join(nova, [lost], [])
    entry = fit(availability_zone="east")
    assert (entry["hosts"], fit(scheduler={"default_schedule_zone": "east"})["hosts"]) == (["east1"], ["east1"])
    assert causes(entry) == {
        "compute1": "compute1 is not in the zone east",
        "east2": "east2 is not in the same aggregates in Placement as in Nova",
    }
    assert len(fit(availability_zone="nova", scheduler={"default_availability_zone": "other"})["hosts"]) == 3
    entry = fit(availability_zone="eats")
    assert (entry["reason"], "Did you mean east?" in entry["said"]) == ("refused", True)
    body = {"name": "s", "flavorRef": nova.add_flavor("f"), "imageRef": nova.image, "availability_zone": "eats"}
    assert "zone is not available" in str(
        nova("nova", "POST", "/servers", {"server": body | {"networks": "none"}}, raise_exc=False)
    )


def test_what_depends_on_unknown_settings_is_unchecked(nova, aggregate):
    plain = fit()
    assert (plain["unchecked"], plain["result"]["scheduler_source"]) == ([], "assumed")
    assert "default settings" in plain["result"]["assumed"][0]
    for specs in ({SSD: "true"}, {"hw:numa_nodes": "1"}, {"pci_passthrough:alias": "nvme:1"}):
        unknown, known = (
            fit(specs),
            fit(specs, scheduler={"alias": {"name": "nvme", "vendor_id": "8086", "product_id": "0a54"}}),
        )
        assert (unknown["fits"], bool(unknown["unchecked"]), unknown["said"]) == (True, True, "")
        assert codes(known["result"]["findings"]) == ["unread-spec"]
    assert "Is it ComputeFilter?" in fit(scheduler={"enabled_filters": ["ComputeFiltre"]})["unchecked"][0]
    numa = {"scheduler": {"enabled_filters": ["NUMATopologyFilter"]}, "hosts": {"compute1.lab": {"unreachable": True}}}
    assert "compute1 could not be reached" in fit({"hw:numa_nodes": "1"}, **numa)["unchecked"][0]
    assert fit(**numa)["unchecked"] == []
    aggregate("fast", ["compute1"], **{"trait:CUSTOM_FAST": "required", "ssd": "true", "os_distro": "ubuntu"})
    assert "if enable_isolated_aggregate_filtering is on" in fit()["unchecked"][0]
    assert (fit(scheduler={})["unchecked"], fit(scheduler=ISOLATING)["reason"]) == ([], "filtered")
    assert f"Did you mean {SSD}?" in fit({SSD + "d": "true"}, scheduler=SPECS_FILTER)["said"]
    assert "Nova cannot compare with '>= 1'" in fit({SSD: ">= 1"}, scheduler=SPECS_FILTER)["said"]
    by_image = {"scheduler": {"enabled_filters": ["AggregateImagePropertiesIsolation"]}}
    assert "no image was given" in fit(**by_image)["unchecked"][0]
    assert fit(image=nova.image, **by_image)["unchecked"] == []
    aggregate("ours", ["compute1"], filter_tenant_id=nova.project("tenant"))
    by_project = {"scheduler": {"enabled_filters": ["AggregateMultiTenancyIsolation"]}}
    answers = [fit(project=project, **by_project) for project in (None, "tenant", "admin")]
    assert [(one["fits"], bool(one["unchecked"])) for one in answers] == [(True, True), (True, False), (False, False)]


def test_what_could_not_be_listed_is_no_green(lab, nova):
    def refusing(request):
        return (403, {"forbidden": {"message": "No."}}) if "/os-" in request.path else request.forward()

    def empty(request):
        return (200, {"hypervisors": []}) if "hypervisors" in request.path else request.forward()

    with Proxy(lab.url("nova"), refusing) as proxy:
        entry = fit(cloud=nova.through(proxy, "compute"))
    assert (entry["hosts"], "not known which hosts are up" in entry["unchecked"][0]) == (["compute1"], True)
    with Proxy(lab.url("nova"), empty) as proxy:
        entry = fit(cloud=nova.through(proxy, "compute"))
    assert (entry["fits"], codes(entry["result"]["findings"])) == (False, ["incomplete-listing", "no-host"])
    with cell_down(lab):
        assert causes(fit()) == {"compute1": "compute1 is in a cell that is down"}
    assert "403" in failure_of("flavor_fit_info", cloud="lab-member", flavors=[SMALL])[0]


@pytest.mark.long
def test_the_api_refuses_what_the_verdict_refuses(nova):
    def agreed(image_id, **fields):
        name = str(uuid.uuid4())
        body = {
            "name": "s",
            "flavorRef": nova.add_flavor(name, ram=512, **fields),
            "imageRef": image_id,
            "networks": "none",
        }
        result = call_module("flavor_fit_info", names=[name], image=image_id, project="tenant")
        (entry,) = result["flavors"]
        answer = nova("nova", "POST", "/servers", {"server": body}, "lab-member", raise_exc=False)
        assert ("server" in answer) == (entry["fits"] and not entry["unchecked"]), (answer, entry)
        return entry["reason"], [one["key"] for one in result["findings"]]

    for fields, expected in (
        ({"min_ram": 1024}, ("invalid", ["ram"])),
        ({"min_disk": 2}, ("invalid", ["disk"])),
        ({"size": 2**30 + 1}, ("invalid", ["disk"])),
        ({"size": 0}, ("refused", ["image"])),
        ({"visibility": "private"}, ("refused", ["image"])),
        ({"visibility": "shared"}, ("refused", ["image"])),
        ({"hw_cpu_policy": "pinned"}, ("refused", ["image"])),
    ):
        with image(nova, "odd", **fields) as made:
            assert agreed(made) == expected
    with image(nova, "odd", visibility="shared", min_disk=2) as made, image(nova, "odd"):
        nova("glance", "POST", f"/v2/images/{made}/members", {"member": nova.project("tenant")})
        assert agreed(made, disk=2, access=[nova.project("tenant")]) == (None, [])
        assert fit(image=made, boot_from_volume=True)["fits"]
        assert "2 images are named 'odd'" in failure_of("flavor_fit_info", image="odd")[0]
    assert agreed(nova.image, access=[nova.project("admin")]) == ("refused", ["access"])
    assert agreed(nova.image, disk=0) == (None, [])
    assert [
        fit(sizes={"is_public": False, "access": [one]}, project="tenant")["fits"] for one in ("tenant", "admin")
    ] == [True, False]
    for option in ("image", "project", "server"):
        assert f"no {option} that this token sees" in failure_of("flavor_fit_info", **{option: "missing"})[0]


@pytest.mark.long
def test_a_server_brings_its_own_request(lab, nova):
    flavor = nova.add_flavor("gone", ram=64)
    first = nova.boot("first", flavor, "lab-member")["id"]
    body = {"name": "db (1)", "flavorRef": flavor, "imageRef": nova.image, "networks": "none"}
    nova("nova", "POST", "/servers", {"server": body, "os:scheduler_hints": {"different_host": first}}, "lab-member")
    nova.delete_flavors()
    with Requests(lab) as requests:
        result = call_module("flavor_fit_info", server="db (1)", scheduler={})
    assert (result["server"]["name"], result["flavors"][0]["name"], result["flavors"][0]["fits"]) == (
        "db (1)",
        "gone",
        True,
    )
    assert requests.to("nova", first) == requests.to("nova", "/servers/detail") == []
    (entry,) = call_module("flavor_fit_info", server="db (1)", scheduler={"enabled_filters": "DifferentHostFilter"})[
        "flavors"
    ]
    assert causes(entry) == {"compute1": "compute1 has a server that the hint different_host names"}


def library(flavors):
    """What audit and site hand to the functions of the api."""
    cloud = core("cloud").Cloud(core("options").Connection(cloud="lab"))
    made = [core("flavors.api").Flavor(**SMALL | {"name": name} | fields) for name, fields in flavors.items()]
    return cloud, made, core("flavors.api").BootImage().permissive_checker({})


def test_only_pairs_that_clash_are_reported(nova):
    given = library({"shared": {"extra_specs": {"hw:cpu_policy": "shared"}}, "large": {"ram": 4096, "disk": 9}})
    with (
        image(nova, "rt", hw_cpu_policy="dedicated", min_ram=1024),
        image(nova, "big", size=3 * 2**30, min_ram=2048),
        image(nova, "hidden", visibility="private", min_ram=10**6),
        image(nova, "wrong", hw_numa_nodes="two"),
    ):
        found = core("scheduler.api").image_clashes(*given)
    assert sorted((one.subject, one.key or "", one.severity) for one in found) == [
        ("image wrong", "", "warning"),
        *(("shared", key, "warning") for key in ("disk", "hw:cpu_policy", "ram")),
    ]
    assert "the same way with rt" in next(one.text for one in found if one.key == "ram")


def test_a_planned_change_names_the_flavors_that_it_strands(paper_hosts, aggregate):
    api = core("scheduler.api")
    paper_hosts.add("a", ["CUSTOM_PAPER"])
    aggregate("fast", ["a"], ssd="true")
    specs = {"plain": {}, "ssd": {SSD: "true"}, "paper": PAPER, "never": {"trait:CUSTOM_NEW": "required"}}
    given = library({name: {"extra_specs": one} for name, one in specs.items()})

    def stranded(scheduler, **planned):
        found = api.stranded(*given, api.ForScheduler(scheduler), core("plan").Run(), api.Planned(**planned))
        return {one.subject: one.text for one in found}

    assert stranded(SPECS_FILTER) == stranded(SPECS_FILTER, traits={"a": set(), "compute1": {"CUSTOM_PAPER"}}) == {}
    assert list(stranded(SPECS_FILTER, aggregates=[])) == ["ssd"]
    assert "if the scheduler runs AggregateInstanceExtraSpecsFilter" in stranded(None, aggregates=[])["ssd"]
    assert stranded({}, aggregates=[]) == {}
    assert "lacks the trait CUSTOM_PAPER" in stranded({}, traits={"a": {"CUSTOM_NEW"}})["paper"]
    kept = api.Aggregate("all", frozenset(["a", "compute1"]), {"trait:CUSTOM_PAPER": "required"})
    assert list(stranded(ISOLATING, aggregates=[kept])) == ["plain", "ssd"]


@pytest.mark.controller
def test_no_secret_of_a_nova_conf_leaves_the_controller(lab, nova, tmp_path):
    text = "[database]\nconnection = hunter2\n{% if a %}\npassword = {{ b }}\n{% endif %}\n"
    text += "[filter_scheduler]\nenabled_filters = ComputeFilter,OurFilter\n"
    (tmp_path / "nova.conf").write_bytes(VaultLib().encrypt(text, VaultSecret(b"key")))
    (tmp_path / "broken.conf").write_text(f"{text}  password = hunter2\n")
    (tmp_path / "settings.json").write_text(json.dumps({"database": {"connection": "hunter2"}}))
    (tmp_path / "key").write_text("key")
    stated = [
        "nova.conf",
        "{{ lookup('file', 'settings.json') | from_json }}",
        "broken.conf",
        "{{ lookup('file', 'broken.conf') }}",
    ]
    tasks = [{"rackwright.openstack.flavor_fit_info": {"flavors": [SMALL], "scheduler": one}} for one in stated]
    results, output = run_tasks(tmp_path, tasks, "-vvvv", "--vault-password-file", tmp_path / "key", lab=lab)
    assert "hunter2" not in output + str(results)
    assert (results[0]["filters"], results[1]["scheduler_source"]) == (["ComputeFilter", "OurFilter"], "stated")
    assert ["line 7" in results[2]["msg"], "no file name" in results[3]["msg"]] == [True, True]


def test_a_name_that_matches_no_flavor_is_told(nova):
    nova.add_flavor("m1.small")
    assert "Did you mean m1.small?" in failure_of("flavor_fit_info", names=["m1.smal"], explain=True)[0]
    result = call_module("flavor_fit_info", flavors=[SMALL], names=["f", "gpu.*"])
    assert (len(result["flavors"]), codes(result["findings"])) == (1, ["unknown-resource"])
