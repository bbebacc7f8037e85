"""The HTML page, as headless Chromium shows it."""

import json

import pytest

from tests.support.browser import Browser
from tests.support.reports import bare_metal, datapath, device, everything, finding, fit, report, site_page

OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
# The page's brightness, and the lowest contrast of a text with what lies behind it, as WCAG reckons them
COLOURS = r"""(() => {
  const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = one => {
    const colour = getComputedStyle(one).backgroundColor;
    return colour.startsWith("rgba") ? behind(one.parentElement) : light(colour);
  };
  const ratios = [...document.querySelectorAll("body *")].map(one => light(getComputedStyle(one).color) / behind(one));
  return [behind(document.body), Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)))];
})()"""


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    def opened(findings=(), sections=None, **view):
        report(findings, sections, html=str(tmp_path / "page.html"))
        browser.open(tmp_path / "page.html", **view)
        return browser

    return opened


def test_every_section_tells_its_state_in_words_with_the_worst_first(show, tmp_path):
    page = show(*everything())
    assert (page.requests, page.complaints) == ([(tmp_path / "page.html").as_uri()], [])
    assert page.texts(".top") == ["Region one Failed 1 error, 2 warnings"]
    assert page.texts("nav a") == [
        "Errors 1 of 1 kind",
        "Warnings 2 of 2 kinds",
        "Drift 2 from the site",
        "Flavor fit 2 of 8 have a host now, 1 more may",
        "Bare metal 1 of 3 have a valid plan",
        "Device pool 1 of 5 free, 1 exposed",
        "Datapath 1 of 4 hosts are healthy",
    ]
    assert page.value("[...document.links].every(link => document.querySelector(link.hash))")
    assert page.texts("#errors tbody tr, #warnings > table tbody tr, #warnings summary, #drift tbody tr") == [
        "error m1.pinned Did you mean hw:cpu_policy? unknown-key site/flavors.yml:12",
        "warning m1.windows the guest gets 4 sockets. topology-ignored",
        "1 warning that the sections below also show",
        "unmanaged CUSTOM_OLD deploy templates",
        "create m1.small flavors the cloud lacks this flavor.",
    ]
    assert page.texts("#fit tbody tr") == [
        "invalid e.broken The flavor has an error, so Placement was not asked.",
        "no host b.huge No one host has 64 VCPU free and the trait CUSTOM_FAST.",
        "no host c.typo Placement does not know CUSTOM_GLOD.",
        "no host d.plain No host has a provider without the trait CUSTOM_FAST.",
        "no host f.pinned cmp1 is disabled: disk swap cmp2: cell 0 has 3 free CPUs",
        "may fit h.unsure At most 4 more servers on 1 host cmp2 Not checked: The filter AcmeFilter is not Nova's.",
        "fits a.fits At least 6 hosts cmp0, cmp1, cmp2, cmp3 and 2 more",
        "fits g.roomy 5 more servers on 2 hosts cmp2, cmp3 1 host ruled out",
    ]
    assert page.texts("article header") == ["bm.c refused", "bm.b no node", "bm.a valid plan"]
    steps = ["100 deploy.deploy", "90 raid.apply_configuration CUSTOM_RAID_MIRROR", "80 deploy.write_image"]
    assert page.texts(".timeline li")[:3] == steps
    assert page.texts("#devices td .badge") == ["exposed", "burned", "on hold", "in use", "free"]
    assert page.texts(".pool") == [
        "CUSTOM_GPU 1 device 1 on hold",
        "CUSTOM_NVME 4 devices 1 free 1 in use 1 burned 1 exposed",
    ]
    assert page.texts("#datapath tbody tr") == [
        "unhealthy cmp2 2 ports, haproxy is stopped, reconciler runs, lease of 30 s error: haproxy is gone.",
        "not read cmp4 No route to host",
        "not set up cmp3 The host has no stored settings.",
        "healthy cmp1 2 ports, haproxy runs, reconciler runs, lease of 30 s",
    ]
    signs = page.value("[...document.querySelectorAll('.badge')].map(one => getComputedStyle(one, '::before').content)")
    assert len(set(signs)) == 4


@pytest.mark.parametrize(("scheme", "media"), [("light", "screen"), ("dark", "screen"), ("dark", "print")])
def test_the_page_is_legible_in_light_and_dark_and_prints_on_white(show, scheme, media):
    brightness, contrast = show(*everything(), scheme=scheme, media=media).value(COLOURS)
    assert (brightness < 0.5, contrast >= 4.5) == ((scheme, media) == ("dark", "screen"), True)


def test_sections_without_data_are_left_out(show):
    page = show([], {"title": "", "fit": [], "plans": None, "datapath": {}, "drift": []})
    assert page.texts("nav, section") == []
    assert page.texts(".top") == ["OpenStack report Passed 0 errors, 0 warnings"]
    page = show([finding(severity="warning")], {"devices": [device("a", "free")]})
    assert page.texts(".verdict .badge, h2") == ["Passed with warnings", "Warnings", "Device pool"]


def test_users_text_stays_text_and_fits_a_narrow_screen(show):
    text = f"\"'></title><u onclick=x>&amp;</u><!--{'W' * 200}"
    found = finding(text, text, code=text, file=text, line=1)
    sections = {
        "title": text,
        "drift": [{"area": text, "name": text, "action": text}],
        "fit": [fit(text, [text]), fit(text, reason="unavailable", blockers=[("trait", text, None)])],
        "plans": [bare_metal(text, [text], text) | {"resource_class": text}],
        "devices": [device(text, "free", resource_class=text)],
        "datapath": {text: datapath(found), "other": {"msg": text}},
    }
    page = show([found], sections, width=320)
    assert (page.value("document.title"), page.texts("u, [onclick]"), page.value(OVERFLOW)) == (text, [], 0)
    assert page.value(f"document.body.innerText.split({json.dumps(text)}).length - 1") == 23


def test_the_policy_would_stop_a_script_a_style_and_a_request(show, tmp_path):
    page, path = show(), tmp_path / "page.html"
    added = '<script>document.title = "ran"</script><style>h1 { display: none }</style><img src="local.png">'
    path.write_text(path.read_text().replace("<main>", f"<main>{added}"))
    page.open(path)
    assert page.value("[document.title, document.querySelector('h1').checkVisibility()]") == ["OpenStack report", True]
    assert any("local.png" in one and "Content Security Policy" in one for one in page.complaints)


def test_a_large_cloud_has_a_short_page_that_holds_everything(show):
    findings = [finding(f"m{number}") for number in range(600)] + [finding("rare", code="numa-split")]
    sections = {
        "fit": [fit(f"m{number}", ["cmp1"]) for number in range(9999)] + [fit("zz", reason="invalid")],
        "plans": [bare_metal("bm")] * 50,
        "devices": [device(f"d{number}", "free") for number in range(999)] + [device("zz", "exposed")],
    }
    page = show(findings, sections)
    assert page.value("document.body.scrollHeight") < 5000
    counts = "['#errors', '#fit', '#devices'].map(id => document.querySelectorAll(`${id} tbody tr`).length)"
    assert page.value(counts) == [601, 10_000, 1000]
    assert [one for one in page.texts("section > table b") if one in ("rare", "zz")] == ["rare", "zz", "zz"]
    assert page.texts(".counts li") == ["600 unknown-key", "1 numa-split"]
    assert page.texts("#fit > details") == ["9,980 more"]
    page.value("document.querySelectorAll('#fit details:last-child > summary').forEach(one => one.click())")
    assert page.value("[...document.querySelectorAll('#fit tr')].pop().checkVisibility()")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_of_a_site_has_what_failed_and_the_losses_before_the_other_changes(browser, tmp_path, scheme):
    browser.open(site_page(tmp_path), width=320, scheme=scheme)
    assert browser.texts(".verdict .badge") == ["Failed"]
    assert browser.texts("h2") == ["Failures", "Losses", "Other changes", "Not reached", "Left alone"]
    assert browser.texts("#failures tbody tr") == ["failed localhost Apply Nova is <b>down."]
    assert browser.texts("#losses tbody tr") == ["delete <i>m1.old flavors It is deleted. No server uses it. - ram: 2"]
    assert browser.texts("#changes .field") == ["~ ram: 1 -> 2", "+ ram: 1"]
    assert (browser.value(OVERFLOW), browser.value(COLOURS)[1] >= 4.5, browser.complaints) == (0, True, [])
