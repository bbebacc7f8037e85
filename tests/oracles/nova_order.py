"""Command lines in; out, for each, the device_spec entries in the order in which oslo.config gives them to Nova."""

import json
import os
import sys

from nova.conf import pci
from oslo_config import cfg


def entries(home, arguments):
    conf = cfg.ConfigOpts()
    pci.register_opts(conf)
    files, folders = (
        [path for name in ("nova", "nova-compute") if os.path.exists(path := f"{home}/{name}{ending}")]
        for ending in (".conf", ".conf.d")
    )
    conf(arguments, default_config_files=files, default_config_dirs=folders, use_env=False)
    return list(map(json.loads, conf.pci.device_spec))


json.dump([entries(*case) for case in json.load(sys.stdin)], sys.stdout)
