"""Commands of the OpenStack client in, each with what the API answers; out, what the client prints."""

import io
import json
import sys
from unittest import mock

from openstack.compute.v2.flavor import Flavor
from openstack.image.v2.image import Image
from openstackclient.compute.v2 import flavor
from openstackclient.image.v2 import image

COMMANDS = {"flavor list": flavor.ListFlavor, "flavor show": flavor.ShowFlavor, "image show": image.ShowImage}


def printed(name, arguments, body):
    app = mock.Mock(stdout=io.StringIO())
    clients = app.client_manager
    if name == "image show":
        clients.image.find_image.return_value = Image.existing(**body)
    elif name == "flavor show":
        clients.compute.find_flavor.return_value = Flavor.existing(**body)
        clients.compute.get_flavor_access.return_value = [{"tenant_id": one} for one in body.get("access", ())]
    else:
        clients.compute.flavors.return_value = [Flavor.existing(**one) for one in body]
    command = COMMANDS[name](app, None)
    command.run(command.get_parser(name).parse_args(arguments))
    return app.stdout.getvalue()


json.dump([printed(*case) for case in json.load(sys.stdin)], sys.stdout)
