"""Values in; out, each of Nova's validators with a key that it matches and the values that it takes."""

import json
import re
import sys

from nova import exception
from nova.api.validation.extra_specs import validators

FILLERS = {"group": "_g1", "num": "1", "filter": ":a:b", "key": "ssd", "trait": "GOLD", "resource": "GOLD"}


def takes(validator, key, value):
    try:
        validator.validate(key, value)
    except exception.ValidationError:
        return False
    return True


def described(validator):
    key = re.sub(r"\{(\w+)\}", lambda match: FILLERS[match[1]], validator.name)
    values = [*question["values"], *validator.value.get("enum", ())]
    return {
        "key": key,
        "deprecated": validator.deprecated,
        "takes": {value: takes(validator, key, value) for value in values},
    }


def is_known(key):
    return any(re.fullmatch(validator.name_regex, key) for validator in validators.VALIDATORS.values())


re._MAXCACHE = 4096  # Nova has more patterns than Python keeps compiled
question = json.load(sys.stdin)
answer = {
    "validators": [described(validator) for validator in validators.VALIDATORS.values()],
    "known": {key: is_known(key) for key in question["keys"]},
}
json.dump(answer, sys.stdout)
