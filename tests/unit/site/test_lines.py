"""Findings name their file and line. In the samples, a comment marks each line with the code that belongs there."""

import json
import re
import textwrap

import pytest
import yaml

from tests.support import core
from tests.support.modules import Failure, check_file, findings
from tests.support.sites import check_site, site_findings, spots

SAMPLES = {
    "flavors in a list": {
        "flavors.yml": """
            ---
            ---
            .base: &base
              memory: lots  # invalid-field
            .more: &more {disk: 1}
            profiles:
              first: {hw:cpu_policy: shared}
              second:
                hw:cpu_policy: pinned  # invalid-value
                quota:cpu_shares: [1]  # invalid-field
            flavours: []
            flavors:
              - name: a
                <<: [*more, *base]
              - name: b
                profiles: [first, second]
              - name: c
                properties:
                  - hw_rng:allowed=true
                  - hw:numa_node=1  # unknown-key
              - text  # invalid-field
              - vcpus: 1  # invalid-field
            ---
            - disk: 1
              disk: 2  # duplicate-key
              name: c  # duplicate-name
        """
    },
    "flavors by name": {
        "flavors.yml": """
            a: &same
              vcpus: 1
            b: *same
            B: *same  # similar-name
            c:
              vcpus: 1
              hw:cpu_thread_policy: require  # cpu-policy
        """
    },
    "templates": {
        "deploy_templates.yml": """
            templates:
              CUSTOM_A:
                - {interface: bios, step: factory_reset, priority: 150, args: {}}
                - interface: bios
                  step: apply_configuration
                  args:
                    settings:
                      - {name: a, value: "1"}
                      - {name: b, value: Off}  # altered-value
                  priority: 140
                - interface: raid
                  step: delete_configuration
                  args: {}
                  priority: high  # invalid-field
                - interface: deploy  # core-step
                  step: deploy
                  args:
                    a.b:
                      - x
                      - Off  # altered-value
                  priority: 100
              CUSTOM_B: {steps_src: b.yml}
              custom_c:  # invalid-trait
                - {interface: bios, step: factory_reset, priority: 150, args: {}}
        """,
        "b.yml": """
            - {interface: bios, step: factory_reset, priority: 150, args: {}}
            - {interface: bios, step: apply_configuration, priority: 140, args: {}}  # missing-argument
        """,
    },
    "node traits": {
        "node_traits.yml": """
            assignments:
              - {nodes: a, traits: [CUSTOM_A]}
              - nodes: b
                traits: [raid]  # invalid-trait
        """
    },
    "settings": {
        "flavors.yml": "- {name: a}",
        "settings.yml": """
            flavors_allow: ["scs:*"]
            flavors_alow: ["our:*"]  # invalid-field
        """,
    },
    "servers": {
        "server_devices.yml": """
            - name: a
              volumes:
                - {volume: one, tag: x}
                - volume: two
                  tag: x/y  # invalid-tag
              nics:
                - {network: one, tag: x}
                - network: two
                  tga: y  # invalid-field
            - name: a  # duplicate-name
        """
    },
    "one-time-use": {
        "one_time_use.yml": """
            hosts:
              gpu:
                device_spec:
                  - {vendor_id: 10de, product_id: "20b5"}
                  - vendor_id: 10de
                    vendor_id: 10de  # duplicate-key
                    product_id: "20b7"
                    one_time_ues: "true"  # mistyped-tag
                profiles:
                  - name: gpu
                    resource_class: gpu
                    steps:
                      - {step: verify, argv: [check], timeout: 5}
                      - step: command
                        argv: [wipe]
                        timeout: soon  # invalid-field
                hold: [a]  # invalid-field
            aliases:
              - name: gpu
                resource_class: gpu
                numa_policy: strict  # invalid-field
            hold_aggregates: [rack1]  # invalid-field
            hodl: []  # invalid-field
        """
    },
    "domains": {
        "domain_device_tags.yml": """
            hosts:
              hv1:
                domains:
                  - name: a
                    tags:
                      - {mac: "52:54:00:00:00:01", tag: x}
                      - tag: y
                        mac: none  # invalid-field
                  - name: b
                    tags: [{target: vdb, tag: x}, {target: vdc, tag: x}, {serial: s, tag: x}]  # repeated-tag
                  - {name: a, tags: []}  # duplicate-name
                config_drives: {c: /c.img}  # invalid-field
                fw_cfg: perhaps  # invalid-field
        """
    },
    "datapath": {
        "metadata_datapath.yml": """
            nova_host: nova.example.org
            haproxy_user: root  # weak-setting
            hosts:
              a:
                maxconn: many  # invalid-field
                provider_cidr: 10.0.0.0/31  # invalid-field
              b:
                ports: []  # invalid-field
              c:
                source: list
                ports:
                  - text  # invalid-field
        """
    },
}


@pytest.mark.parametrize("files", SAMPLES.values(), ids=SAMPLES)
def test_each_finding_is_on_the_line_to_edit(site, files):
    marked = [
        (code, name, number)
        for name, text in files.items()
        for number, line in enumerate(textwrap.dedent(text).lstrip("\n").splitlines(), 1)
        for code in re.findall(r"# ([a-z-]+)$", line)
    ]
    assert sorted(spots(site_findings(site, files))) == sorted(marked)


@pytest.mark.parametrize("heading", ["assignments", "node_traits", "Node-Traits", "deploy_templates_node_traits"])
@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("  - {nodes: a, traits: [CUSTOM_A]}\n  - node: b\n    traits: [raid]\n", 4),
        ("  nodes: b\n  traits: [raid]\n", 3),
        ("  - {nodes: a, traits: [CUSTOM_A]}\n---\n- nodes: b\n  traits: [raid]\n", 5),
        ("  {nodes: a, traits: [CUSTOM_A]}\n---\nnodes: b\ntraits: [raid]\n", 5),
    ],
)
def test_node_traits_keep_their_line_under_every_heading(site, heading, body, line):
    found = site_findings(site, {"node_traits.yml": f"{heading}:\n{body}"})
    assert spots(found) == [("invalid-trait", "node_traits.yml", line)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["f.json", "f.yml"])
def test_lines_are_counted_in_any_ending_and_past_misleading_text(name, ending):
    flavors = [{"name": "a", "description": 'é "hw:x": [{, ]'}, {"name": "b", "extra_specs": {"hw:x": "1"}}]
    data = {"profiles": {}, "flavors": flavors}
    lines = (json.dumps(data, indent=2) if name == "f.json" else yaml.safe_dump(data)).splitlines()
    _, (found,) = check_file(name, ending.join(["", *lines]).encode("utf-16"))
    assert (found["file"], lines[found["line"] - 2].strip().replace('"', "")[:5]) == (name, "hw:x:")


def test_a_row_of_a_table_is_on_the_line_where_it_starts():
    _, found = check_file("f.csv", 'Our flavors\n\nName;RAM;Properties\na;x;"{\n}"\n\nb;y;\n')
    assert [one["line"] for one in found] == [4, 7]


def test_what_comes_from_no_file_names_none():
    (inline,) = findings([{"name": "a", "ram": "lots"}])
    _, both = check_file("f.yml", "- {name: b, ram: lots}", flavors=[{"name": "a", "ram": "lots"}])
    assert (inline.keys() & {"file", "line"}, both[0]["line"], both[1]) == (set(), 1, inline)


def test_a_file_without_findings_is_read_only_once(monkeypatch):
    monkeypatch.setattr(core("locations"), "outline_of", pytest.fail)
    assert check_file("f.yml", "- {name: a}")[1] == []


def test_the_message_of_a_failure_names_the_line(site):
    with pytest.raises(Failure, match=r"a: ram is 'lots'.* \(.*/flavors\.yml:2\)"):
        check_site(site, {"flavors.yml": "- name: a\n  ram: lots"}, fail_on_error=True)
