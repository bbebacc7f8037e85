"""Values in; out, each of Nova's validators with a key that it matches and the values that it takes.

Also which keys the validators know, which the code behind them reads, and the properties of an image.
"""

import json
import re
import sys
from pathlib import Path

from nova import exception
from nova.api.validation.extra_specs import validators
from nova.objects.image_meta import ImageMetaProps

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
home = Path(exception.__file__).parent
readers = "".join(path.read_text() for part in ("virt", "scheduler") for path in (home / part).rglob("*.py"))
words = set(re.findall(r"\w+", readers))
answer = {
    "validators": [described(validator) for validator in validators.VALIDATORS.values()],
    "known": {key: is_known(key) for key in question["keys"]},
    "read": {key: key[3:] in words for key in question["keys"] if key.startswith("hw:")},
    "image": {name: list(getattr(one._type, "_valid_values", ())) for name, one in ImageMetaProps.fields.items()},
}
json.dump(answer, sys.stdout)
