"""The rulebook, as ansible-rulebook reads it."""

import pytest
import yaml
from ansible_rulebook.util import substitute_variables
from ansible_rulebook.validators import Validate

from tests.environment import ROOT
from tests.unit.one_time_use.test_event_source import LOGIN, source

RULEBOOK = yaml.safe_load((ROOT / "extensions/eda/rulebooks/reclaim_devices.yml").read_text())


@pytest.mark.parametrize("rulebook", [RULEBOOK, yaml.safe_load(source.EXAMPLES)], ids=["shipped", "example"])
@pytest.mark.parametrize("password", ["1_000", "1e5", "None", "[1]", "'a'", "a\\b\"'", "{{ a }}", "long word " * 20])
def test_a_rulebook_is_valid_and_hands_on_any_password_unchanged(rulebook, password):
    Validate.rulebook(rulebook)
    variables = {f"rabbitmq_{name}": value for name, value in (LOGIN | {"password": password}).items()}
    arguments = substitute_variables(rulebook[0]["sources"][0]["rackwright.openstack.nova_notifications"], variables)
    assert source.parse_settings(arguments).password == password
