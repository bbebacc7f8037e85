"""Plans, step tables, schemas and masking, held against Ironic's own code on seeded cases. No service runs."""

import random

from tests.support import core
from tests.support.modules import errors
from tests.support.oracle import ask
from tests.support.sweeps import sweep
from tests.support.templates import deploy_plan, read_templates, step, template, template_findings

PLANS, CASES = sweep(800, 3000), sweep(400, 1500)

drivers, masking = core("deploy_templates.drivers"), core("deploy_templates.masking")
KINDS = core("deploy_templates.model").INTERFACES
ODD = (
    None,
    True,
    0,
    -1,
    1,
    2.5,
    "",
    "1",
    "MAX",
    "max",
    "ssd",
    "sas",
    "1+0",
    "bmc",
    "nic:1",
    [],
    ["a"],
    [{}],
    [{}, {}],
    {},
)


def judged(question, cases):
    return list(zip(cases, ask("ironic_code", {question: cases})[question], strict=True))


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


def test_a_plan_is_the_conductors_and_errs_where_it_does():
    dice, reached, runs = random.Random(39), set(), 0
    for case, theirs in judged("plan", [deploy_case(dice) for _ in range(PLANS)]):
        plan = deploy_plan(case["traits"], case["templates"], case["node_traits"], case["driver_steps"])
        ours = [[one["interface"], one["step"], one["priority"], one["args"]] for one in plan["steps"]]
        assert (None if errors(plan["findings"]) else ours) == theirs, case
        reached |= {finding["code"] for finding in plan["findings"]}
        runs += theirs is not None
    assert PLANS / 3 < runs < PLANS * 2 / 3
    assert reached == {
        *("missing-trait", "unsupported-step", "core-step", "missing-argument", "unexpected-argument"),
        *("step-collision", "dropped-step", "disabled-step", "step-order"),
    }


def as_ours(steps):
    parsed = core("deploy_templates.parse.driver_steps").parse_driver_steps(steps, "Ironic")
    return essentials(parsed)


def essentials(steps):
    return sorted((one.label, one.priority, sorted(one.required), sorted(one.optional)) for one in steps)


def test_the_step_tables_are_those_of_ironic_and_its_agent():
    answers = ask("ironic_code", {"interfaces": KINDS, "agent": [None]})
    for kind, theirs in zip(KINDS, answers["interfaces"], strict=True):
        theirs.pop("autodetect", None)  # it turns into another interface
        if kind == "raid":
            assert as_ours(theirs["agent"]) == essentials(drivers.AGENT_STEPS[-1:])
            theirs["agent"] = []  # it lists only what the agent reports
        ours = {name: essentials(steps) for name, steps in drivers.OWN_STEPS[kind].items()}
        assert ours == {name: as_ours(steps) for name, steps in theirs.items()}
    assert essentials(drivers.AGENT_STEPS) == as_ours(answers["agent"][0])


def spoiled(dice, mapping, fields):
    """The mapping with up to two fields dropped or given an odd value."""
    changed = mapping | {field: dice.choice(ODD) for field in dice.sample(fields, dice.randint(0, 2))}
    return {field: value for field, value in changed.items() if value is not None}


def test_raid_configurations_are_refused_where_ironic_refuses_them():
    dice = random.Random(1)
    fields = ["raid_level", "size_gb", "volume_name", "is_root_volume", "share_physical_disks", "disk_type", "sise_gb"]
    fields += ["interface_type", "number_of_physical_disks", "controller", "physical_disks"]
    disks = (
        {"raid_level": "1", "size_gb": 9},
        {"raid_level": "5", "size_gb": "MAX", "controller": "c", "is_root_volume": True},
    )
    cases = [
        {"logical_disks": [spoiled(dice, dice.choice(disks), fields) for _ in range(dice.choice((0, 1, 1, 1, 2)))]}
        for _ in range(CASES)
    ]
    verdicts = judged("raid", cases)
    for case, accepted in verdicts:
        found = template_findings([template(step("raid.apply_configuration", raid_config=case))])
        assert bool(errors(found)) != bool(accepted), case
    assert 0.2 < sum(bool(accepted) for _, accepted in verdicts) / CASES < 0.8


def test_firmware_settings_are_refused_where_ironic_refuses_them():
    dice, good = random.Random(2), {"component": "bios", "url": "https://images.example/bios"}
    cases = [[spoiled(dice, good, ["component", "url", "wait", "other"])] for _ in range(400)]
    for case, accepted in judged("firmware", cases):
        assert bool(errors(template_findings([template(step("firmware.update", settings=case))]))) != bool(accepted), (
            case
        )


def test_ironic_takes_what_we_would_send_and_we_refuse_nothing_that_it_takes():
    dice = random.Random(3)
    names = ("CUSTOM_A", "CUSTOM_A", "HW_CPU_X86_VMX", "custom_a", "CUSTOM_", "CUSTOM_" + "A" * 249, "A", "CUSTOM_A-B")
    fields = ["interface", "step", "priority", "args", "order"]
    cases = [
        template(*(spoiled(dice, step(f"bios.{dice.choice('ab')}"), fields) for _ in range(dice.choice((0, 1, 1, 2)))))
        | {"name": dice.choice(names)}
        for _ in range(CASES)
    ]
    sent = []
    for case, accepted in judged("template", cases):
        catalog, found = read_templates([case])
        if core("findings").errors_in(found):
            assert not accepted, case
        else:
            sent.append(template(*(one.for_ironic() for one in catalog.templates[0].steps), name=case["name"]))
    assert len(sent) > CASES / 20
    assert [case for case, accepted in judged("template", sent) if not accepted] == []


def test_whatever_ironic_masks_is_hidden_here_and_counts_as_unchanged():
    forms = [
        lambda word: {f"my_{word}": "hunter2"},
        lambda word: {"list": [{word.upper(): ["hunter2"]}]},
        lambda word: {"command": f"tool --{word} hunter2 --fast"},
        lambda word: {"command": f"{word}='hunter2' run"},
        lambda word: {"text": f'{{"{word}": "hunter2", "user": "root"}}'},
        lambda word: {"xml": f"<{word}>hunter2</{word}>"},
    ]
    secret_words = ask("ironic_code", {"secret_words": [None]})["secret_words"][0]
    for args, theirs in judged("masked", [form(word) for form in forms for word in secret_words]):
        assert "hunter2" not in str(theirs)
        assert "hunter2" not in str(masking.masked(args)), args
        assert masking.is_same(args, theirs), theirs
