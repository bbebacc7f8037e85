"""python -m tests.benchmarks [NAME ...]"""

import sys
import tempfile
from pathlib import Path

from tests.lab import Lab

from . import datapath, deploy_templates, device_tags, flavors, fleet, metadata_proxy, one_time_use, scheduler
from .measure import Bench

BENCHMARKS = {
    "flavor_check": flavors.check,
    "flavors": flavors.no_change,
    "flavor_fit_info": scheduler.fit,
    "filtering": scheduler.filtering,
    "deploy_templates": deploy_templates.no_change,
    "deploy_plan_info": deploy_templates.planning,
    "one_time_devices_info": one_time_use.scan,
    "device_metadata_info": device_tags.reading,
    "metadata_proxy": metadata_proxy.requests,
    "metadata_churn": datapath.churn,
    "metadata_reconciler": datapath.reconciler,
    "fleet_idle": fleet.idle,
    "fleet_host_file": fleet.host_file,
    "site_logins": fleet.site_logins,
}

if not set(sys.argv[1:]) <= BENCHMARKS.keys():
    sys.exit(f"The benchmarks are {', '.join(BENCHMARKS)}.")
with tempfile.TemporaryDirectory() as folder, Lab(Path(folder, "lab")) as lab:
    bench = Bench(lab, Path(folder))
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name](bench)
sys.exit(f"Missed: {'; '.join(bench.missed)}" if bench.missed else 0)
