"""Plans, step tables, schemas and masking, held against each release's own code on seeded cases. No service runs."""

import random
from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.modules import errors
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.sweeps import sweep
from tests.support.templates import deploy_plan, read_templates, step, template, template_findings

PLANS, CASES = sweep(600, 3000), sweep(300, 1500)

api, known, masking = (core(f"deploy_templates.{name}") for name in ("api", "known_steps", "masking"))
model, releases = core("deploy_templates.model"), core("releases")
KINDS, TRAITS = model.INTERFACES, core("standard_names").standard_traits()
ODD = (None, True, 0, -1, 1, 2.5, "", "1", "MAX", "max", "ssd", "sas", "1+0", "bmc", "nic:1")
ODD += ([], ["a"], [{}], [{}, {}], {})
SECRET_FORMS = (  # the oracle puts each of its secret words in
    {"my_<word>": "hunter2"},
    {"list": [{"<WORD>": ["hunter2"]}]},
    {"command": "tool --<word> hunter2 --fast"},
    {"command": "<word>='hunter2' run"},
    {"text": '{"<word>": "hunter2", "user": "root"}'},
    {"xml": "<<word>>hunter2</<word>>"},
)
RULES = [f"baremetal:deploy_template:{verb}" for verb in ("get", "create", "update", "delete")]
RULES += [f"baremetal:node:{verb}" for verb in ("list_all", "get", "traits:list", "traits:set", "traits:delete")]


def deploy_case(dice):
    pool = ["deploy.deploy", "power.reboot", "deploy.wait"] + [f"{kind}.{name}" for kind in KINDS for name in "abc"]
    priorities, driver_steps = (0, 10, 10, 50, 50, 100), []
    for label in dice.sample(pool, 20):
        argsinfo = {name: {"required": dice.random() < 0.2} for name in "xy" if dice.random() < 0.85}
        driver_steps.append(step(label, dice.choice(priorities)) | {"argsinfo": argsinfo or None})
        del driver_steps[-1]["args"]
    templates = []
    for name in dice.sample(["CUSTOM_A", "CUSTOM_B", "CUSTOM_C", "HW_CPU_X86_VMX"], 3):
        steps = [
            step(label, dice.choice(priorities), **{argument: name for argument in "xy" if dice.random() < 0.4})
            for label in dice.sample(pool, dice.randint(1, 2))
        ]
        templates.append(template(*steps, name=name))
    traits = dice.sample(["CUSTOM_A", "CUSTOM_B", "CUSTOM_C", "HW_CPU_X86_VMX", "CUSTOM_PLAIN"], dice.randint(0, 4))
    node_traits = [trait for trait in traits if dice.random() < 0.97]
    return {"traits": traits, "templates": templates, "node_traits": node_traits, "driver_steps": driver_steps}


def node_case(dice, release):
    """Interfaces that the release has, and steps and arguments of any release."""
    names = {kind: [name for name, one in known.SHIPPED[kind].items() if release in one.span] for kind in KINDS}
    interfaces = {kind: dice.choice(names[kind]) for kind in KINDS}
    anywhere = [
        *known.OWN_STEPS,
        *known.AGENT_STEPS * 4,
        *(known.DriverStep("deploy", one) for one in ("wait", "hold")),
    ]
    likely = [one for kind in KINDS for one in known.SHIPPED[kind][interfaces[kind]].steps]
    steps = {}  # by label, since Ironic stores no template with a step twice
    for one in (dice.choice(dice.choice((anywhere, likely))) for _ in range(dice.randint(1, 2))):
        arguments = [name for name in (*one.required, *one.optional) if dice.random() < 0.9]
        steps[one.label] = step(one.label, dice.choice((0, 90, 90, 150)), **dict.fromkeys(arguments, "x"))
    asked = {"traits": ["CUSTOM_A"], "node_traits": ["CUSTOM_A"], "templates": [template(*steps.values())]}
    return asked | {"interfaces": interfaces}


def spoiled(dice, mapping, fields):
    """The mapping with up to two fields dropped or given an odd value."""
    changed = mapping | {field: dice.choice(ODD) for field in dice.sample(fields, dice.randint(0, 2))}
    return {field: value for field, value in changed.items() if value is not None}


def raid_case(dice):
    fields = ["raid_level", "size_gb", "volume_name", "is_root_volume", "share_physical_disks", "disk_type", "sise_gb"]
    fields += ["interface_type", "number_of_physical_disks", "controller", "physical_disks"]
    disks = (
        {"raid_level": "1", "size_gb": 9},
        {"raid_level": "5", "size_gb": "MAX", "controller": "c", "is_root_volume": True},
    )
    return {"logical_disks": [spoiled(dice, dice.choice(disks), fields) for _ in range(dice.choice((0, 1, 1, 1, 2)))]}


def firmware_case(dice):
    good = {"component": dice.choice(("bios", "nic:1")), "url": "https://images.example/bios"}
    return [spoiled(dice, good, ["component", "url", "wait", "other"])]


def template_case(dice):
    names = ("CUSTOM_A", "CUSTOM_A", "HW_CPU_X86_VMX", "custom_a", "CUSTOM_", "CUSTOM_" + "A" * 249, "A", "CUSTOM_A-B")
    fields = ["interface", "step", "priority", "args", "order"]
    steps = (spoiled(dice, step(f"bios.{dice.choice('ab')}"), fields) for _ in range(dice.choice((0, 1, 1, 2))))
    return template(*steps, name=dice.choice(names))


def as_sent(case, release):
    """None if we refuse it."""
    catalog, found = read_templates([case], release)
    if core("findings").errors_in(found):
        return None
    return template(*(one.for_ironic() for one in catalog.templates[0].steps), name=case["name"])


@pytest.fixture(scope="module", params=JUDGED_RELEASES)
def ironic(request):
    """For each question, its cases, each with the answer of this release. One start of the oracle serves all."""
    number, release, dice = request.param, releases.release_named(request.param), random.Random(39)
    written = [template_case(dice) for _ in range(CASES)] + [template(step("bios.a"), name=name) for name in TRAITS]
    sent = [as_sent(case, number) for case in written]
    questions = {
        "plan": [deploy_case(dice) for _ in range(PLANS)] + [node_case(dice, release) for _ in range(PLANS)],
        "raid": [raid_case(dice) for _ in range(CASES)],
        "firmware": [firmware_case(dice) for _ in range(CASES)],
        "template": [ours or case for case, ours in zip(written, sent, strict=True)],
        "node_traits": [[name] for name in TRAITS],
        "masked": SECRET_FORMS,
        "allowed": [
            {"rule": rule, "scope": scope} for scope in ({"system_scope": "all"}, {"project_id": "p"}) for rule in RULES
        ],
        "interfaces": KINDS,
        "agent": [None],
        "newest_version": [None],
    }
    answers = ask("ironic_code", questions, number)
    pairs = {name: list(zip(cases, answers[name], strict=True)) for name, cases in questions.items()}
    return SimpleNamespace(number=number, release=release, sent=sent, **pairs)


def test_a_plan_is_the_conductors_and_errs_where_it_does(ironic):
    reached, runs = set(), 0
    for case, theirs in ironic.plan[:PLANS]:
        given = (case[name] for name in ("traits", "templates", "node_traits", "driver_steps"))
        plan = deploy_plan(*given, release=ironic.number)
        ours = [[one["interface"], one["step"], one["priority"], one["args"]] for one in plan["steps"]]
        assert (None if errors(plan["findings"]) else ours) == theirs, case
        reached |= {finding["code"] for finding in plan["findings"]}
        runs += theirs is not None
    assert PLANS / 3 < runs < PLANS * 2 / 3
    assert reached - {"not-in-release"} == {
        *("missing-trait", "unsupported-step", "core-step", "missing-argument", "unexpected-argument"),
        *("step-collision", "dropped-step", "disabled-step", "step-order"),
    }


def test_on_ironics_own_interfaces_nothing_is_missed_and_no_error_is_false(ironic):
    """A step that only another ramdisk could have is refused with the release's own, and is a warning here."""
    drivers, runs, lacked = core("deploy_templates.drivers").Drivers(ironic.release), 0, 0
    for case, theirs in ironic.plan[PLANS:]:
        stored = model.template_from_ironic(case["templates"][0] | {"uuid": "u", "extra": {}})
        ours = core("deploy_templates.check.conductor").deploy([stored], drivers.of_node(case["interfaces"].values()))
        doubts = {one.code.label for one in ours.findings} & {"not-in-release", "unknown-step"}
        assert bool(doubts or core("findings").errors_in(ours.findings)) == (theirs is None), case
        if theirs is not None:
            assert [(one.interface, one.priority) for one in ours.steps] == [(one[0], one[2]) for one in theirs], case
            assert sorted((one.step, one.priority) for one in ours.steps) == sorted((one[1], one[2]) for one in theirs)
        runs, lacked = runs + (theirs is not None), lacked + ("not-in-release" in doubts)
        if errors(template_findings(case["templates"], ignore=["invalid-argument", "image-destroyed"])):
            assert theirs is None, f"an error that comes from assuming the newest: {case}"
    assert PLANS / 4 < runs < PLANS * 3 / 4
    assert lacked or ironic.number not in ("2024.1", "2026.2")


def as_ours(steps):
    parsed = core("deploy_templates.parse.driver_steps").parse_driver_steps(steps, "Ironic")
    return essentials(parsed)


def essentials(steps):
    return sorted((one.label, one.priority, sorted(one.required), sorted(one.optional)) for one in steps)


def test_the_step_tables_are_those_of_ironic_and_its_agent(ironic):
    def in_release(steps):
        return essentials(one for one in steps if ironic.release in one.span)

    for kind, theirs in ironic.interfaces:
        theirs.pop("autodetect", None)  # it turns into another interface
        if kind == "raid":
            assert as_ours(theirs["agent"]) == in_release(known.AGENT_STEPS[-1:])
            theirs["agent"] = []  # it lists only what the agent reports
        ours = {name: in_release(one.steps) for name, one in known.SHIPPED[kind].items() if ironic.release in one.span}
        assert ours == {name: as_ours(steps) for name, steps in theirs.items()}
    assert in_release(known.AGENT_STEPS) == as_ours(ironic.agent[0][1])


def test_raid_configurations_are_refused_where_ironic_refuses_them(ironic):
    for case, accepted in ironic.raid:
        found = template_findings([template(step("raid.apply_configuration", raid_config=case))], release=ironic.number)
        assert bool(errors(found)) != bool(accepted), case
    assert 0.2 < sum(bool(accepted) for _, accepted in ironic.raid) / CASES < 0.8


def test_firmware_settings_are_refused_where_ironic_refuses_them(ironic):
    for case, accepted in ironic.firmware:
        found = template_findings([template(step("firmware.update", settings=case))], release=ironic.number)
        assert bool(errors(found)) != bool(accepted), case
    assert 0.1 < sum(bool(accepted) for _, accepted in ironic.firmware) / CASES < 0.8


def test_ironic_takes_what_we_would_send_and_we_refuse_nothing_that_it_takes(ironic):
    for (case, accepted), sent in zip(ironic.template, ironic.sent, strict=True):
        assert bool(accepted) == bool(sent), case
    assert sum(map(bool, ironic.sent[:CASES])) > CASES / 20


def test_a_node_takes_just_the_standard_traits_that_we_let_through(ironic):
    stated = api.read_assignments((), [{"nodes": "*", "traits": list(TRAITS)}])
    found = api.check_assignments(stated.assignments, releases.Target((ironic.release,), "stated"))
    assert [one.suggestion for one in found] == [f"CUSTOM_{name}" for (name,), taken in ironic.node_traits if not taken]


def test_whatever_ironic_masks_is_hidden_here_and_counts_as_unchanged(ironic):
    """Before 2026.2 it does not look into lists."""
    pairs = [pair for _, answer in ironic.masked for pair in answer]
    for args, theirs in pairs:
        assert "hunter2" not in str(theirs) or ("list" in args and ironic.number < "2026.2")
        assert "hunter2" not in str(masking.masked(args)), args
        assert masking.is_same(args, theirs), theirs
    assert len(pairs) > 100


def test_by_default_policy_a_system_admin_may_do_all_that_we_do_and_a_projects_admin_none(ironic):
    assert [bool(answer) for _, answer in ironic.allowed] == [True] * len(RULES) + [False] * len(RULES)


def test_the_release_is_told_from_its_newest_api_version(ironic):
    cloud = SimpleNamespace(service=lambda *_: SimpleNamespace(newest=(1, ironic.newest_version[0][1])))
    assert core("services.detection").ironic_target(cloud, None)[:3] == ((ironic.release,), "detected", ())
