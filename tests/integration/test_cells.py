"""Real Nova with a cell whose database does not answer."""

import pytest

from tests.support import core
from tests.support.modules import Failure, call_module, failure_of
from tests.support.proxy import Proxy
from tests.support.servers import cell_down


def unreachable(cloud, *, own):
    connected = core("cloud").Cloud(core("options").Connection(cloud=cloud))
    api = connected.service("compute", "Nova", 2)
    return core("services.nova_cells").unreachable_servers(api, connected.project_id if own else None)


def test_no_server_is_booted_or_found_by_name_while_a_cell_hides_one(lab, nova):
    flavor = nova.add_flavor("tiny", ram=64)
    server = nova.boot("db", flavor, "lab-member")["id"]
    wanted = [{"name": "db", "boot": {"flavor": flavor, "image": nova.image}}]
    assert unreachable("lab", own=False) == []
    with cell_down(lab):
        assert nova("nova", "GET", "/servers", cloud="lab-member")["servers"] == []
        assert (unreachable("lab", own=False), unreachable("lab", own=True)) == ([server], [])
        for check_mode in (True, False):
            message, result = failure_of("server_devices", servers=wanted, cloud="lab-member", check_mode=check_mode)
            assert ("cell of Nova is down" in message, server in message, result.get("changed")) == (True, True, None)
        assert "cannot reach the cell" in failure_of("server_devices", servers=[{"name": server}])[0]
    assert not call_module("server_devices", servers=wanted, cloud="lab-member")["changed"]


@pytest.mark.parametrize(("cloud", "words"), [("lab", "cell of compute1"), ("lab-member", "whether every cell")])
def test_a_full_first_page_has_no_room_for_hidden_servers(lab, nova, cloud, words):
    def full(request):
        if request.path.partition("?")[0].endswith("/servers"):
            return 200, {"servers": [{"id": "1", "name": "a"}], "servers_links": [{"rel": "next"}]}
        return request.forward()

    with Proxy(lab.url("nova"), full) as proxy:
        through = nova.through(proxy, "compute", cloud)
        assert unreachable(through, own=True) == []
        with cell_down(lab), pytest.raises(Failure, match=words):
            unreachable(through, own=True)
