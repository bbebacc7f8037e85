"""The scheduler's verdict on the page and in a terminal."""

import re

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import plugin
from tests.support.reports import report, verdict

fit_report = plugin("filter.fit_report").report_of

MANY = [f"cmp{number}" for number in range(2, 10)]
REFUSED = verdict("pinned", {}, [(["cmp1"], "cmp1 is disabled: disk\x1b swap"), (MANY, "cell 0 has 3 free CPUs")])


def page_text(tmp_path, *flavors):
    report([], {"fit": list(flavors)}, html=str(tmp_path / "page.html"))
    return " ".join(re.sub(r"<[^>]+>", " ", (tmp_path / "page.html").read_text().partition("<body>")[2]).split())


def test_the_funnel_has_each_cause_under_its_step():
    nearest = {"nearest_miss": {"host": "cmp2", "cause": "cell 0 has 3 free CPUs"}}
    assert fit_report({"flavors": [REFUSED | nearest], "assumed": ["Nova's default filters."]}).splitlines() == [
        "pinned: no host takes it",
        "      9  compute hosts",
        "      8  step 1",
        "           cmp1 is disabled: disk\\x1b swap",
        "      0  step 2",
        "           cmp2, cmp3, cmp4, cmp5, cmp6 and 3 more: cell 0 has 3 free CPUs",
        "  Nearest miss: cmp2: cell 0 has 3 free CPUs",
        "",
        "Assumed: Nova's default filters.",
    ]


def test_what_was_not_checked_is_never_a_sure_fit(tmp_path):
    sure, unsure = verdict("a", {"cmp1": 4, "cmp2": 1}), verdict("b", {"cmp1": 4}, unchecked=["AcmeFilter."])
    assert fit_report({"flavors": [sure]}).startswith("a: fits, 5 more servers on 2 hosts\n")
    text = fit_report({"flavors": [unsure]})
    assert (text.splitlines()[0], text.splitlines()[-1]) == (
        "b: may fit, at most 4 more servers on 1 host",
        "  Not checked: AcmeFilter.",
    )
    page = page_text(tmp_path, sure, unsure, REFUSED)
    assert "1 of 3 have a host now, 1 more may" in page
    assert "may fit b At most 4 more servers on 1 host cmp1 Not checked: AcmeFilter." in page
    assert "fits a 5 more servers on 2 hosts" in page
    assert "cmp2, cmp3, cmp4, cmp5 and 4 more: cell 0 has 3 free CPUs" in page


@pytest.mark.parametrize("given", [None, [], {}, {"flavors": [{"name": "a"}]}])
def test_other_input_is_refused(given):
    with pytest.raises(AnsibleFilterError, match="Give what flavor_fit_info returned"):
        fit_report(given)
