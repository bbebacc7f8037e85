"""The newest API version of this Ironic."""

import json

from ironic.api.controllers.v1 import versions

print(json.dumps(versions.max_version_string()))
