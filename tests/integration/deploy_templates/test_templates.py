"""deploy_templates and deploy_templates_info on real Ironic."""

import json

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import Proxy
from tests.support.templates import bios, raid, step, template

JOB = "deploy_templates"
LOGIN = {"baremetal_cloud": "lab-system"}
UUID = "8221f906-208b-44a5-b575-f8e8a59c4a84"
GONE = [{"name": "CUSTOM_A", "state": "absent"}]


def apply(lab, *templates, **options):
    result = converge(lab, JOB, templates=list(templates), **LOGIN, **options)
    return [(change["name"], change["action"]) for change in result["changes"]]


def secret(password, priority=90):
    return step("deploy.site_join", priority, password=password, user="root")


def test_create_update_rename_and_delete(lab, ironic):
    assert apply(lab, template(bios(), raid(), uuid=UUID, extra={"owner": "hpc"})) == [("CUSTOM_A", "create")]
    steps = {"bios.apply_configuration": (150, bios()["args"]), "raid.apply_configuration": (90, raid()["args"])}
    assert ironic.templates() == {"CUSTOM_A": {"uuid": UUID, "extra": {"owner": "hpc"}, "steps": steps}}

    assert apply(lab, template(raid())) == [("CUSTOM_A", "update")]
    del steps["bios.apply_configuration"]
    assert apply(lab, {"name": "CUSTOM_B", "renamed_from": "CUSTOM_A"}) == [("CUSTOM_B", "rename")]
    assert apply(lab, {"name": "CUSTOM_C", "uuid": UUID.upper()}) == [("CUSTOM_C", "rename")]
    assert ironic.templates() == {"CUSTOM_C": {"uuid": UUID, "extra": {"owner": "hpc"}, "steps": steps}}

    assert apply(lab, {"uuid": UUID, "extra": {}}) == [("CUSTOM_C", "update")]
    assert apply(lab, {"name": UUID, "state": "absent"}) == [("CUSTOM_C", "delete")]
    assert ironic.templates() == {}


def test_no_change_takes_one_listing_whatever_the_order_or_the_type_of_a_priority(lab, ironic):
    ironic.add_template("CUSTOM_A", bios(), step("vendor.site", 10))
    with Requests(lab) as requests:
        result = call_module(JOB, templates=[template(step("vendor.site", "10"), bios("150"))], cloud="lab-system")
    assert (result["changed"], len(requests.to("ironic", "deploy_templates"))) == (False, 1)


def test_true_is_not_1_in_an_argument(lab, ironic):
    ironic.add_template("CUSTOM_A", bios(Turbo=1))
    assert apply(lab, template(bios(Turbo=True))) == [("CUSTOM_A", "update")]


def test_an_unknown_step_is_written_with_a_warning(ironic):
    result = call_module(JOB, templates=[template(step("deploy.site_burn_in", 70))], **LOGIN)
    assert (codes(result["findings"]), list(ironic.templates())) == (["unknown-step"], ["CUSTOM_A"])


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        (template(step("deploy.deploy"), name="CUSTOM_X"), "core-step"),
        ({"name": "CUSTOM_X"}, "incomplete-template"),
        ({"uuid": UUID, "steps": [bios()]}, "incomplete-template"),
        ({"name": "CUSTOM_B", "renamed_from": "CUSTOM_A"}, "name-taken"),
        ({"name": "CUSTOM_A", "uuid": UUID}, "name-taken"),
        (template(bios(Key="******"), name="CUSTOM_X"), "masked-secret"),
    ],
)
def test_one_error_means_no_write(lab, ironic, entry, code):
    ironic.add_template("CUSTOM_A", bios())
    ironic.add_template("CUSTOM_B", bios())
    with Requests(lab) as requests:
        _, result = failure_of(JOB, templates=[template(bios(), name="CUSTOM_GOOD"), entry], **LOGIN)
    assert (codes(result["findings"]), requests.writes) == ([code], [])


def test_passwords_are_never_shown_never_overwritten_by_a_mask_and_can_be_forced(lab, ironic):
    def stored():
        return ironic.templates()["CUSTOM_A"]["steps"]["deploy.site_join"][1]["password"]

    created = converge(lab, JOB, templates=[template(secret("hunter2"), bios(AdminPassword="hunter2"))], **LOGIN)
    exported = call_module("deploy_templates_info", **LOGIN)
    assert "hunter2" not in json.dumps([created, exported])
    assert apply(lab, *exported["templates"]) == []
    assert apply(lab, exported["templates"][0] | {"extra": {"a": 1}}) == [("CUSTOM_A", "update")]
    assert "real value" in failure_of(JOB, templates=[template(secret("******", 70))], **LOGIN)[0]

    changed = [template(secret("hunter3"), bios(AdminPassword="hunter2"))]
    assert (call_module(JOB, templates=changed, **LOGIN)["changed"], stored()) == (False, "hunter2")
    forced = call_module(JOB, templates=changed, update_secrets=True, **LOGIN)
    assert (forced["changed"], stored(), "hunter" in json.dumps(forced)) == (True, "hunter3", False)


def test_a_refusal_that_quotes_the_request_shows_no_password(lab, ironic):
    def quoting(request):
        return (400, {"error_message": request.body.decode()}) if request.method == "POST" else request.forward()

    with Proxy(lab.url("ironic"), quoting) as proxy:
        cloud = ironic.through(proxy, "baremetal", "lab-system")
        message, _ = failure_of(JOB, templates=[template(secret("hunter2"))], cloud=cloud)
    assert ("400" in message, "hunter2" in message) == (True, False)


def test_info_shows_one_by_name_or_uuid(ironic):
    ironic.add_template("CUSTOM_A", raid(), bios(), uuid=UUID)
    ironic.add_template("CUSTOM_B", step("raid.create_configuration"))
    for name in ("CUSTOM_A", UUID):
        shown = call_module("deploy_templates_info", names=[name], **LOGIN)["templates"]
        assert shown == [template(bios(), raid(), uuid=UUID, extra={})]
    assert codes(call_module("deploy_templates_info", **LOGIN)["findings"]) == ["unknown-step"]


def test_no_template_goes_while_a_flavor_may_be_in_mid_replacement(ironic):
    ironic.add_template("CUSTOM_A", bios())
    ironic.add_flavor("rackwright-internal-record-1", access=[])
    assert "under way or unfinished" in failure_of(JOB, templates=GONE, **LOGIN)[0]
    assert list(ironic.templates()) == ["CUSTOM_A"]


@pytest.mark.parametrize("user", ["node", "flavor"])
@pytest.mark.parametrize(
    "options",
    [
        {"templates": GONE},
        {"templates": [template(bios(), name="CUSTOM_B")], "prune": True},
        {"templates": [{"name": "CUSTOM_B", "renamed_from": "CUSTOM_A"}]},
    ],
)
def test_a_template_that_is_still_named_goes_only_by_force(ironic, user, options):
    ironic.add_template("CUSTOM_A", bios())
    if user == "node":
        ironic.add_node("user1", ["CUSTOM_A"])
    else:
        ironic.add_flavor("user1", {"trait:CUSTOM_A": "required"}, access=[])
    message, _ = failure_of(JOB, ignore=["template-in-use"], **options, **LOGIN)
    assert ("user1" in message, list(ironic.templates())) == (True, ["CUSTOM_A"])
    (finding,) = call_module(JOB, force=True, **options, **LOGIN)["findings"]
    assert (finding["severity"], "user1" in finding["message"]) == ("warning", True)
    assert "CUSTOM_A" not in ironic.templates()


@pytest.mark.parametrize("cloud", ["lab-system", "lab-member", "no-such-cloud"])
def test_flavors_that_cannot_be_read_count_as_a_use(ironic, cloud):
    ironic.add_template("CUSTOM_A", bios())
    ironic.add_flavor("hidden", {"trait:CUSTOM_A": "required"}, access=[])
    assert "flavors may still name it" in failure_of(JOB, templates=GONE, cloud=cloud, **LOGIN)[0]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        (JOB, {"templates": GONE}),
        ("deploy_templates_info", {}),
        ("deploy_plan_info", {}),
        ("node_traits", {"nodes": ["*"], "traits": ["CUSTOM_A"]}),
    ],
)
def test_a_project_token_is_told_that_system_scope_is_needed(ironic, job, options):
    ironic.add_node("unowned")
    assert "system scope" in failure_of(job, cloud="lab", **options)[0]


def test_the_empty_node_list_of_a_project_does_not_free_a_template(lab, ironic):
    def lax_policy(request):
        if "deploy_templates" in request.path:
            return 200, ironic("ironic", "GET", request.path)
        return request.forward()

    ironic.add_template("CUSTOM_A", bios())
    ironic.add_node("unowned", ["CUSTOM_A"])
    with Proxy(lab.url("ironic"), lax_policy) as proxy:
        assert "nodes may still name it" in failure_of(JOB, templates=GONE, cloud=ironic.through(proxy, "baremetal"))[0]


def test_nor_does_that_of_a_token_whose_scope_is_unknown(lab, ironic):
    def lax_policy(request):
        return (200, ironic("ironic", "GET", request.path)) if "deploy_templates" in request.path else request.forward()

    ironic.add_template("CUSTOM_A", bios())
    ironic.add_node("unowned", ["CUSTOM_A"])
    token = core("cloud").Cloud(core("options").Connection("lab")).session.get_token()
    with Proxy(lab.url("ironic"), lax_policy) as proxy:
        cloud = {"auth_type": "admin_token", "auth": {"token": token, "endpoint": proxy.url}}
        assert "nodes may still name it" in failure_of(JOB, templates=GONE, baremetal_cloud=cloud)[0]


def test_a_nova_that_the_catalog_hides_from_a_system_token_does_not_free_a_template(lab, ironic, request):
    def move(url):
        ironic("keystone", "PATCH", f"/endpoints/{endpoint['id']}", {"endpoint": {"url": url}})

    ironic.add_template("CUSTOM_A", bios())
    ironic.add_flavor("user1", {"trait:CUSTOM_A": "required"})
    (endpoint,) = (one for one in ironic("keystone", "GET", "/endpoints")["endpoints"] if one["url"] == lab.url("nova"))
    request.addfinalizer(lambda: move(lab.url("nova")))
    move(lab.url("nova") + "/%(project_id)s")
    assert "flavors may still name it" in failure_of(JOB, templates=GONE, cloud="lab-system")[0]


def test_a_name_that_chooses_no_flavor_is_not_taken_for_a_sound_plan(ironic):
    ironic.add_flavor("metal")
    (finding,) = call_module("deploy_plan_info", names=["met*", "metl"], **LOGIN)["findings"]
    assert (finding["code"], finding["subject"], finding["severity"]) == ("unknown-resource", "metl", "warning")


def test_prune_keeps_to_its_pattern_and_refuses_an_empty_list(ironic):
    for name in ("CUSTOM_A", "CUSTOM_A2", "CUSTOM_B"):
        ironic.add_template(name, bios())
    assert "keeps no templates" in failure_of(JOB, templates=[], prune=True, cloud="lab-system")[0]
    call_module(JOB, templates=[template(bios())], prune=True, prune_pattern=["CUSTOM_A*"], cloud="lab-system")
    assert sorted(ironic.templates()) == ["CUSTOM_A", "CUSTOM_B"]


@pytest.mark.parametrize("later_pages", ["fine", "failing"])
def test_pages_are_followed_by_marker_and_a_partial_list_prunes_nothing(lab, ironic, later_pages):
    def in_pages(request):
        if "deploy_templates?" not in request.path:
            return request.forward()
        if "marker" in request.path and later_pages == "failing":
            return 500, None
        request.path += "&limit=2"
        status, page = request.forward()
        return status, page | ({"next": "unusable"} if "next" in page else {})

    for letter in "ABCDE":
        ironic.add_template(f"CUSTOM_{letter}", bios())
    with Proxy(lab.url("ironic"), in_pages) as proxy:
        options = {"templates": [template(bios())], "prune": True}
        options["baremetal_cloud"] = ironic.through(proxy, "baremetal", "lab-system")
        (call_module if later_pages == "fine" else failure_of)(JOB, **options)
    assert len(ironic.templates()) == (1 if later_pages == "fine" else 5)


def test_a_404_from_a_wrong_path_is_not_taken_for_already_gone(lab, ironic):
    def misrouting(request):
        if request.method == "DELETE":
            request.path = request.path.replace("deploy_templates", "deploy-templates")
        return request.forward()

    ironic.add_template("CUSTOM_A", bios())
    with Proxy(lab.url("ironic"), misrouting) as proxy:
        message, result = failure_of(JOB, templates=GONE, cloud=ironic.through(proxy, "baremetal", "lab-system"))
    assert ("Could not delete CUSTOM_A" in message, result["changed"]) == (True, False)


def test_absent_spares_the_template_that_has_the_old_name_now(lab, ironic):
    ironic.add_template("CUSTOM_B", bios())
    gone = {"name": "CUSTOM_B", "renamed_from": "CUSTOM_A", "state": "absent"}
    assert apply(lab, gone, template(raid())) == [("CUSTOM_A", "create"), ("CUSTOM_B", "delete")]
    assert apply(lab, gone) == []
