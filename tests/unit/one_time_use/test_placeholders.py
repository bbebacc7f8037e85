"""What was meant to name the device in a command, and would not, is refused before anything runs."""

import pytest
import yaml

from tests.support import core
from tests.support.sites import site_findings


def findings_of(*argv):
    profile = {"resource_class": "nvme", "steps": [{"step": "verify", "argv": list(argv)}]}
    found, findings = core("one_time_use.host.parse").read_profiles([profile])
    assert bool(found) != bool(findings)
    return findings


@pytest.mark.parametrize(
    "slip",
    [
        *("{{ address }}", "{{address}}", "{{ address | lower }}", "{{ item.address }}", "{{ .address }}"),
        *("{{.Address}}", "{{{address}}}", "{ {address} }", "{{ address }", "{address}}", "{{address}"),
        *("{Address}", "{ADDRESS}", "{ address }", "{address }", "{adress}", "{addres}", "{adderss}", "{adres}"),
        *("{addr}", "{pci_address}", "{pci-address}", "{pci address}", "{device.address}", "{bdf}", "{device}"),
        *("{address!s}", "{address:s}", "{address|upper}", "{address.upper()}", "{RACKWRIGHT_ADDRESS}"),
        *("${address}", "$address", "$ADDRESS", "${ address }", "$(address)", "$pci_address", "$adress", "${address"),
        *("%(address)s", "%{address}", "#{address}", "%address%", "<address>", "<pci-address>", "@address@"),
        *("[address]", "(address)", "__address__", "{address", "address}", "{address)", "\\{address\\}"),
        "\uff5baddress\uff5d",
    ],
)
@pytest.mark.parametrize("command", [["wipe", "/dev/by-pci/SLIP"], ["sh", "-c", "wipe --key hunter2 --pci=SLIP"]])
def test_a_near_miss_of_the_address_gets_the_right_spelling(slip, command):
    (finding,) = findings_of(*(word.replace("SLIP", slip) for word in command))
    assert (finding.severity, finding.key, finding.suggestion) == ("error", "argv", "{address}")
    assert f"word {len(command)} of argv" in finding.text
    assert "hunter2" not in finding.text


@pytest.mark.parametrize(
    ("argv", "meant"),
    [
        (["{{ tool }}", "x"], None),
        (["wipe", "{{ hunter2 }}"], None),
        (["wipe", "{% if hunter2 %}-f{% endif %}"], None),
        (["wipe", "{controller}"], "$RACKWRIGHT_CONTROLLER"),
        (["wipe", "{{ sysfs }}/reset"], "$RACKWRIGHT_SYSFS"),
        (["wipe", "{PCI-ID}"], "$RACKWRIGHT_PCI_ID"),
        (["wipe", "$RACKWRIGHT_ADDRESS"], "{address}"),
        (["wipe", "-c", "${RACKWRIGHT_CONTROLLER}n1"], "$RACKWRIGHT_CONTROLLER"),
        (["bash", "/opt/wipe.sh", "$RACKWRIGHT_ADDRESS"], "{address}"),
        (["sh", "-c", 'wipe "$1"', "sh", "$RACKWRIGHT_ADDRESS"], "{address}"),
        (["sh", "-c", "wipe $RACKWRIGHT_ADRESS"], "$RACKWRIGHT_ADDRESS"),
        (["sh", "-c", "wipe ${rackwright_controller}"], "$RACKWRIGHT_CONTROLLER"),
        (["sh", "-c", "wipe $RACKWRIGHT_NAMESPACE"], None),
        (["sh", "-c", "wipe '/dev/by-pci/$RACKWRIGHT_ADDRESS'"], None),
        (["sh", "-c", "wipe $controller"], "$RACKWRIGHT_CONTROLLER"),
        (["sh", "-c", "wipe address=$address"], "{address}"),
        (["sh", "-c", "ADDRESS=$1; wipe $address"], "{address}"),
        (["sh", "-c", ". /etc/wipe.conf; wipe $address"], "{address}"),
        (["sh", "-c", "wipe {controller} | jq '{driver}'"], "$RACKWRIGHT_CONTROLLER"),
        (["python3", "-c", "import os; wipe(os.getenv('RACKWRIGHT_ADRESS'))"], "RACKWRIGHT_ADDRESS"),
    ],
)
def test_templates_and_variables_that_nothing_fills_in_are_refused(argv, meant):
    (finding,) = findings_of(*argv)
    assert (finding.suggestion, "hunter2" in finding.text) == (meant, False)


@pytest.mark.parametrize(
    "argv",
    [
        ["wipe", "{address}", "--pci={address}", "/sys/bus/pci/devices/{address}/reset", "{address},{address}"],
        ["find", "/run/{address}", "-exec", "rm", "{}", "+"],
        ["xargs", "-I{}", "wipe", "{}"],
        ["awk", "{print $1}"],
        ["awk", "/x/ {if ($2) {exit 1}} {next}"],
        ["awk", "-v", "address={address}", "$1 == address {print address}"],
        ["awk", '{address = $1; seen[address]++} END {print ENVIRON["RACKWRIGHT_ADDRESS"]}'],
        ["jq", "-e", "{address: .address, driver} | {device}"],
        ["jq", "--arg", "address", "{address}", ".[$address]"],
        ["sh", "-c", "list | jq '.[] | {controller}'"],
        ["curl", "-w", "%{http_code}", "-d", '{"device":{"address":"{address}"}}'],
        ["docker", "inspect", "-f", "{{.State.Running}}", "scrubber"],
        ["grep", "-E", "^0{4}:[0-9a-f]{2,}", "<address>x</address>"],
        ["sh", "-c", "case $1 in a) dev=$1;; esac; wipe $dev <disk >out"],
        ["sh", "-c", "echo \"'$RACKWRIGHT_ADDRESS'\"; sh -c 'wipe $RACKWRIGHT_ADDRESS'"],
        ["ip", "address", "show"],
        ["sh", "-c", 'wipe "$RACKWRIGHT_ADDRESS" ${RACKWRIGHT_CONTROLLER}n1 ${RACKWRIGHT_ADDRESS%.*} $HOME ${1:-x}'],
        ["/usr/bin/bash", "-euo", "pipefail", "-c", "address={address}; wipe $address ${address}"],
        ["timeout", "9", "bash", "-lc", 'for dev in /dev/x{1,2}; do { wipe "$dev"; }; done'],
        ["sh", "-c", "list | while read -r name address; do wipe $address; done"],
        ["sh", "-c", "f() {\n  local a=1 device=$1\n  wipe $device\n}\nf x; echo $(nvme) $IP_ADDRESS"],
        ["sh", "-c", ". /etc/wipe.conf; wipe $DEVICE"],
        ["env", "ADDRESS={address}", "RACKWRIGHT_MODE=x", "sh", "-c", "wipe $ADDRESS $RACKWRIGHT_MODE"],
        ["python3", "-c", "import sys; device = sys.argv[1]; print(f'{device}', [device])", "{address}"],
        ["perl", "-e", "my $addr = shift; print $addr", "{address}"],
    ],
)
def test_real_commands_keep_their_braces_and_variables(argv):
    assert findings_of(*argv) == []


def test_the_offline_check_of_a_site_names_the_slip(tmp_path):
    steps = [{"step": "verify", "argv": ["check", "{{ address }}"]}]
    content = {"hosts": {"gpus": {"profiles": [{"name": "gpu", "pci_id": "10de:20b5", "steps": steps}]}}}
    (tmp_path / "one_time_use.yml").write_text(yaml.safe_dump(content))
    (finding,) = (one for one in site_findings(tmp_path) if one["severity"] == "error")
    assert (finding["key"], finding["suggestion"]) == ("argv", "{address}")
