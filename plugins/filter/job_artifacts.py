# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: job_artifacts
short_description: Name results so that those of every slice of an AWX job reach a workflow
description:
  - AWX joins the artifacts of a job's slices by name, so a later node of a workflow gets only those of one slice.
  - In a slice, this adds each result a second time, with the number of the job after its name. Anywhere else it
    changes nothing.
  - AWX tells a job nothing of its slice. A slice is known by running in a workflow that has its job template's name.
  - It reads the job's C(tower_) variables, or else its C(awx_) ones.
options:
  _input:
    description: The results by name, for the C(data) of M(ansible.builtin.set_stats).
    type: dict
    required: true
seealso:
  - module: rackwright.openstack.report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Return uptimes, and in a slice that is job 41 also uptimes_41
  ansible.builtin.set_stats:
    data: "{{ {'uptimes': {inventory_hostname: 7}} | rackwright.openstack.job_artifacts }}"
"""

RETURN = r"""
_value:
  description: The results by name.
  type: dict
  sample: {uptimes: {cmp7: 7}, uptimes_41: {cmp7: 7}}
"""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleFilterError
from jinja2 import pass_context
from jinja2.runtime import Context

from ..module_utils._core.awx_jobs import AwxJob


@pass_context
def job_artifacts(context: Context, results: Any, /) -> dict[str, Any]:
    if not isinstance(results, Mapping):
        raise AnsibleFilterError("job_artifacts did not get a mapping. Give it the results by name.")
    job = AwxJob(context.get)
    endings = ["", f"_{job['job_id']}"] if job.is_slice else [""]
    return {f"{name}{ending}": value for name, value in results.items() for ending in endings}


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"job_artifacts": job_artifacts}
