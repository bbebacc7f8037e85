"""Private flavors that nobody is given, and in whose descriptions the flavors module keeps its lock and its records.

Apart from nova.py, whose imports an offline check never needs.
"""

INTERNAL_PREFIX = "rackwright-internal-"
