"""The newest API version of this Nova, and the standard traits of its release."""

import json

import os_traits
from nova.api.openstack import api_version_request

print(json.dumps({"api": api_version_request.max_api_version().get_string(), "traits": os_traits.get_traits()}))
