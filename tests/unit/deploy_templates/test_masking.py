"""What counts as a secret, and what a mask can stand for."""

import pytest

from tests.support import core

masking = core("deploy_templates.masking")


def test_a_row_of_stars_is_no_mask():
    assert not masking.has_mask({"motd": "********** Welcome"})
    assert not masking.is_same("************ a", "************ b a")


@pytest.mark.parametrize(
    ("wanted", "found", "same"),
    [
        ("join --password a", "join --password ******", True),
        ("join --password a --force", "join --password ******", False),
        ("token=a mode=1 fast", "token=****** fast", False),
        ("password='a b' c", "password='******' c", True),
        ("<password>a b</password>", "<password>******</password>", True),
    ],
)
def test_a_mask_does_not_hide_words_added_after_the_secret(wanted, found, same):
    assert masking.is_same(wanted, found) is same


@pytest.mark.parametrize(
    "args",
    [
        {"bmc_pass": "hunter2"},
        {"luks_key": "hunter2"},
        {"headers": {"Authorization": "Bearer hunter2"}},
        {"pem": "-----BEGIN RSA PRIVATE KEY-----\nhunter2"},
        {"url": "https://example.com/a?sig=hunter2"},
        {"url": "https://example.com/a?temp_url_sig=hunter2"},
    ],
)
def test_secrets_that_ironic_leaves_readable_are_masked(args):
    assert "hunter2" not in str(masking.masked(args))
    assert masking.is_same(masking.masked(args), args)


def test_words_that_only_contain_pass_stay_readable():
    args = {"passes": 3, "bypass": True, "passthrough": "on"}
    assert masking.masked(args) == args
