from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  ignore:
    description: Finding codes to leave out, such as V(topology-ignored).
    type: list
    elements: str
    default: []
"""

    WRITES = r"""
options: {}
attributes:
  check_mode:
    description: Tells what a real run would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows each change as before and after.
    support: full
"""

    READS = r"""
options: {}
attributes:
  check_mode:
    description: Runs as usual, since it changes nothing.
    support: full
  diff_mode:
    description: Has no changes to show.
    support: N/A
"""

    HOST = r"""
options:
  _files:
    description: Internal. The action plugin puts the files that it has read here.
    type: str
notes:
  - Runs on the managed host, and takes no cloud credential.
"""
