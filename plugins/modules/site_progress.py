# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_progress
short_description: Follow a run of the playbook site, and keep its report up to date
description:
  - Runs on the controller, and serves the playbooks, above all C(site). The guide is C(docs/reports.md).
  - The modules of a run note their changes on the controller. This adds how far the run has come, writes the report,
    and sets the artifacts C(report_outcome), C(report_changes) and C(report_review).
options:
  step:
    description:
      - V(due) names the files of a report. If the run ends without writing them, they are made to say so.
      - V(open) begins the report. The next task of M(rackwright.openstack.report) gives it its findings.
      - V(begun) and V(passed) enclose this host's work on O(area).
      - V(guard) fails if a host has begun C(one_time_use) and not passed it, and the site has more to apply.
      - V(report) writes the report as it stands, and V(close) writes it as that of a run that has ended.
    type: str
    choices: [due, open, begun, passed, guard, report, close]
    required: true
  area:
    description: For V(begun) and V(passed).
    type: str
    choices: [one_time_use, metadata_datapath, domain_device_tags]
  files:
    description: For V(open), the site's files by area.
    type: dict
  hosts:
    description: For V(open), the hosts of each area that is applied on hosts.
    type: dict
  report:
    description: For V(due) and V(open), the paths and the limit, as M(rackwright.openstack.report) takes them.
    type: dict
attributes:
  check_mode:
    description: Writes the report as usual, so that a dry run has one. It never counts as a change.
    support: none
  diff_mode:
    description: Has no changes to show.
    support: N/A
seealso:
  - module: rackwright.openstack.report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Begin a report that knows of flavors to come
  rackwright.openstack.site_progress:
    step: open
    files: {flavors: [flavors.yml]}
    report:
      json: "{{ playbook_dir }}/reports/run.json"

- name: End it
  rackwright.openstack.site_progress:
    step: close
"""

RETURN = r"""
ansible_stats:
  description: The artifacts, under C(data).
  returned: when the report is written
  type: dict
  sample: {data: {report_changes: [], report_review: ["rackwright: 0 changes made."]}}
"""

# The action plugin of the same name does the work.
