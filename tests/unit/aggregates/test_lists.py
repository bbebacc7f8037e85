"""How the two lists are read, and what is refused with no cloud."""

import textwrap

import pytest

from tests.support import core
from tests.support.modules import Failure, failure_of
from tests.support.sites import site_findings, spots, verdicts

api = core("aggregates.api")
RED = "a" * 32
DB = core("aggregates.model.stated").StatedAggregate("db", "az1", ("h1", "h2"), {"type": "db", "ssd": "true"})
BODY = "hosts: [h1, h2], metadata: {type: db, ssd: true}"


def read(text):
    return api.read_catalog([("aggregates.yml", textwrap.dedent(text).encode())])


@pytest.mark.parametrize(
    "text",
    [
        f"- {{name: db, availability_zone: az1, {BODY}}}",
        f"{{name: db, zone: az1, {BODY}}}",
        f"db: {{az: az1, {BODY}}}",
        f"Host-Aggregates: {{db: {{az: az1, {BODY}}}}}",
        f"os_host_aggregates: [{{name: db, az: az1, {BODY}}}]",
        f".shared: &it {{az: az1, {BODY}}}\naggregates_list: [{{<<: *it, name: db}}]",
        "- {name: db, hosts: [h1, h2, h1], metadata: {type: db, ssd: 'true', availability_zone: az1}}",
        "- {ID: 3, Name: db, Availability Zone: az1, Hosts: [h1, h2], Properties: \"ssd='true', type='db'\"}",
        f'openstack_host_aggregates: ["{{{{ the_db }}}}"]\nthe_db: {{name: db, az: az1, {BODY}}}',
        """
        openstack_host_aggregates: ["{{ db_aggregates }}"]
        db_aggregates:
          - {name: db, az: "{{zone}}", hosts: [h1, "{{ more }}"], metadata: {type: "{{ kind }}", ssd: true}}
        more: [h2]
        zone: "{{ first_zone }}"
        first_zone: az1
        kind: db
        """,
    ],
)
def test_every_shape_gives_the_same_aggregate(text):
    assert read(text)[:2] == ([DB], [])


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [
        ("{hosts: [a]}", ("error", "invalid-field", None)),
        ("{name: rackwright-internal-fence-1}", ("error", "invalid-field", None)),
        ("{name: Make them, hosts: localhost, tasks: []}", ("error", "invalid-field", None)),
        ("{name: x, hsots: [a]}", ("error", "mistyped-field", "hosts")),
        ("{name: x, filter_tenant_id: a}", ("error", "mistyped-field", "metadata")),
        ("{name: x, hosts: 'a, b'}", ("error", "invalid-field", None)),
        ("{name: x, hosts: ['cmp[01:12]']}", ("error", "invalid-field", None)),
        ("{name: x, hosts: \"{{ groups['compute'] }}\"}", ("error", "invalid-field", None)),
        ("{name: x, metadata: {a: '{{ elsewhere }}'}}", ("error", "invalid-field", None)),
        ("'{{ undefined }}'", ("error", "invalid-field", None)),
        ("{name: x, zone: a, metadata: {availability_zone: b}}", ("error", "invalid-field", None)),
        ("{name: x, metadata: {a: [b, c]}}", ("error", "invalid-field", None)),
        ("{name: x, metadata: {ssd: a, SSD: b}}", ("error", "duplicate-key", None)),
        ("{name: first}", ("error", "duplicate-name", None)),
        ("{name: x, zone: west, hosts: [h1]}", ("error", "zone-conflict", None)),
        (f"{{name: x, metadata: {{filter_tennant_id: {RED}}}}}", ("error", "mistyped-field", "filter_tenant_id")),
        (f"{{name: x, metadata: {{filter_project_id: {RED}}}}}", ("error", "mistyped-field", "filter_tenant_id")),
        ("{name: x, metadata: {'traits:CUSTOM_A': required}}", ("error", "mistyped-field", "trait:CUSTOM_A")),
        ("{name: x, metadata: {'trait:CUSTOM_A': requierd}}", ("error", "mistyped-field", "required")),
        ("{name: x, metadata: {'trait:CUSTOM_A': forbidden}}", ("warning", "no-effect", "required")),
        ("{name: x, metadata: {'trait:custom_a': required}}", ("warning", "misleading-value", "trait:CUSTOM_A")),
        ("{name: x, metadata: {filter_tenant_id: research}}", ("warning", "misleading-value", None)),
        ("{name: x, metadata: {'aggregate_instance_extra_specs:a': b}}", ("warning", "misleading-value", "a")),
        ("{name: x, metadata: {cpu_allocation_ratio: 4}}", ("warning", "no-effect", None)),
        ("{name: x, metadata: {ssd: yes}}", ("warning", "altered-value", "yes")),
    ],
)
def test_a_mistake_in_an_aggregate_has_its_line(tmp_path, entry, verdict):
    found = site_findings(
        tmp_path / "site", {"host-aggregates.yml": f"- {{name: first, zone: east, hosts: [h1]}}\n- {entry}\n"}
    )
    assert (verdicts(found), spots(found)) == ([verdict], [(verdict[1], "host-aggregates.yml", 2)])


def test_a_mistake_in_a_variable_has_the_line_of_that_variable(tmp_path):
    text = 'openstack_host_aggregates:\n  - "{{ one }}"\nunused: {name: b}\none:\n  name: a\n  zone: "a:b"\n'
    lines = [(code, line) for code, _, line in spots(site_findings(tmp_path / "site", {"aggregates.yml": text}))]
    assert lines == [("invalid-field", 6), ("unknown-field", 3)]


def test_references_that_loop_or_multiply_are_refused():
    assert [one.code.label for one in read('aggregates: ["{{ a }}"]\na: "{{ b }}"\nb: "{{ a }}"').findings][:1] == [
        "invalid-field"
    ]
    many = ", ".join(['"{{ a }}"'] * 2000), ", ".join(["h"] * 2000)
    with pytest.raises(Failure, match="more than the limit"):
        read(f"aggregates: [{{name: x, hosts: [{many[0]}]}}]\na: [{many[1]}]")


@pytest.mark.parametrize(
    ("entry", "code", "suggestion", "words"),
    [
        ("{hosts: a, traits: [COMPUTE_STATUS_DISABLED]}", "invalid-trait", None, "nova-compute's"),
        ("{hosts: a, traits: [hw_cpu_x86_avx], state: absent}", "invalid-trait", None, "nova-compute's"),
        ("{hosts: a, traits: [fast disk]}", "invalid-trait", "CUSTOM_FAST_DISK", "no custom trait"),
        ("{hosts: a, traits: [CUSTON_A]}", "invalid-trait", "CUSTOM_A", "no custom trait"),
        ("{hosts: a, traits: 'CUSTOM_A, CUSTOM_B'}", "invalid-trait", None, "Give each"),
        ("{traits: [CUSTOM_A]}", "invalid-field", None, "no host is chosen"),
        ("{hosts: a, state: exact}", "invalid-field", None, "traits is missing"),
        ("{hosts: a, traits: null, state: exact}", "invalid-field", None, "traits is empty"),
        ("{hosts: a, traits: [''], state: exact}", "invalid-field", None, "not a name"),
        ("{hosts: a, aggregate: '', traits: [CUSTOM_A]}", "invalid-field", None, "aggregate is empty"),
        ("{hosts: '*', agregate: x, traits: [CUSTOM_A]}", "invalid-field", "aggregate", "not a field"),
        ("{nodes: a, traits: [CUSTOM_A]}", "invalid-field", "hosts", "not a field"),
    ],
)
def test_a_mistake_in_an_assignment_stops_the_module_before_it_connects(entry, code, suggestion, words):
    files = {"src": [("traits.yml", f"- {{hosts: a, traits: [CUSTOM_A]}}\n- {entry}\n".encode())]}
    message, result = failure_of("host_traits", files=files)
    assert (verdicts(result["findings"]), spots(result["findings"])) == (
        [("error", code, suggestion)],
        [(code, "traits.yml", 2)],
    )
    assert words in message


@pytest.mark.parametrize(
    ("module", "options", "words"),
    [
        ("aggregates", {}, "There is no list"),
        ("aggregates", {"aggregates": "rack1"}, "not a list of aggregates"),
        ("aggregates", {"aggregates": {"agregates": [{"name": "x"}]}}, "Did you mean aggregates?"),
        ("aggregates", {"aggregates": [], "hold_aggregates": ["quarantine"]}, "not a UUID"),
        ("host_traits", {"hosts": ["a"], "assignments": []}, "does not go with"),
        ("host_traits", {"hosts": ["a"], "traits": ["CUSTOM_A"], "state": "absent", "keep": ["*"]}, "keep says"),
        ("host_traits", {"hosts": ["a"], "traits": [], "planned_aggregates": [{}]}, "cannot be read"),
    ],
)
def test_misuse_gets_one_message(module, options, words):
    assert words in failure_of(module, **options)[0]


@pytest.mark.parametrize(
    ("nobody", "beside_others"), [({"hosts": []}, "unknown-host"), ({"aggregate": "empty"}, "no-host")]
)
def test_prune_refuses_a_list_whose_traits_go_to_no_host(nobody, beside_others):
    model, plan = core("aggregates.model.hosts"), core("aggregates.plan.host_traits")
    hosts = model.ComputeHosts(["h1"], [model.Node("h1", "uuid", "h1", False)])

    def found(*others, prune):
        stated = api.read_assignments([], [{**nobody, "traits": ["CUSTOM_A"]}, *others])
        choice = plan.Choice(stated.assignments, hosts, {"empty": ()})
        return [one.code.label for one in choice.obstacles(plan.TraitPolicy(core("plan").Pruning(prune)))]

    assert found(prune=True) == ["unknown-host"]
    assert found(prune=False) == ["no-host"]
    assert found({"hosts": "h1", "traits": ["CUSTOM_B"]}, prune=True) == [beside_others]


@pytest.mark.parametrize(("written", "is_refused"), [("''", True), ("' '", True), ("[]", True), ("{}", False)])
def test_only_an_empty_mapping_removes_all_metadata(written, is_refused):
    findings = read(f"- {{name: db, metadata: {written}}}").findings
    assert ["is blank" in finding.text for finding in findings] == [True] * is_refused
