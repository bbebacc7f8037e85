# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Write findings as an HTML page, JSON, JUnit and metrics
description:
  - Runs on the controller, writes the files that are named, and returns the table for a terminal.
  - The same input gives the same bytes. Errors among the findings do not fail the task.
  - The page and the JSON file also list what the collection's modules have changed so far in the run.
  - Sets the artifacts C(report_summary) and C(report_findings), as M(ansible.builtin.set_stats) does.
  - See docs/reports.md for the formats.
options:
  findings:
    description: The list of findings, from any modules or filters. It must be given, and may be empty.
    type: raw
  sections:
    description:
      - What the page shows besides the findings. A mapping with any of the following, read only with O(html) or
        O(prometheus).
      - C(title) is the heading, and C(drift) is a list of mappings with C(area), C(name) and C(action).
      - C(fit) takes the flavors of M(rackwright.openstack.flavor_fit_info), and C(plans) those of
        M(rackwright.openstack.deploy_plan_info).
      - C(devices) takes the devices of M(rackwright.openstack.one_time_devices_info).
      - C(datapath) maps each host to its result of M(rackwright.openstack.metadata_datapath_info).
    type: raw
  about:
    description:
      - What the findings are about, as M(rackwright.openstack.release_info) returns it. Every report names it.
      - It may have C(cloud), C(region), C(release), C(release_source), C(ironic_release) and C(scheduler_source).
    type: dict
    version_added: 0.2.0
  html:
    description:
      - The file for the page, absolute or from the working directory. Missing folders are made.
      - If unset or blank, none is written.
    type: str
  json:
    description: The file for the findings as JSON, in the same way.
    type: str
  junit:
    description: The file for the findings as JUnit XML, in the same way.
    type: str
  prometheus:
    description:
      - The file for node_exporter, in the same way, with the capacity, the device pool and the datapath's health.
      - Its name must end in C(.prom) for node_exporter to read it. Its time of change is renewed at every run.
    type: str
    version_added: 0.2.0
  limit:
    description: How many findings RV(text) shows, or V(0) for all. The files always hold all.
    type: int
    default: 50
attributes:
  check_mode:
    description: Writes the files as usual, so that a dry run has its report.
    support: none
  diff_mode:
    description: Shows the size and checksum of each file that changed.
    support: full
seealso:
  - module: rackwright.openstack.audit_info
  - module: rackwright.openstack.site_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Write a page for people, and a file for the CI system
  rackwright.openstack.report:
    findings: "{{ catalog | rackwright.openstack.flavor_findings }}"
    sections: {title: The flavors of region one}
    html: "{{ playbook_dir }}/reports/flavors.html"
    junit: "{{ playbook_dir }}/reports/flavors.xml"
  vars:
    catalog: [{name: m1.empty, ram: 0}]
"""

RETURN = r"""
text:
  description: The table of P(rackwright.openstack.findings_report#filter), and the path of each file.
  returned: success, and when a file cannot be made
  type: str
  sample: "0 errors, 0 warnings\nHTML report: /srv/reports/flavors.html"
summary:
  description: The numbers of C(errors) and C(warnings), and under C(codes) the number for each code.
  returned: success
  type: dict
  sample: {errors: 1, warnings: 0, codes: {invalid-field: 1}}
files:
  description: The absolute path of each file that was asked for, under C(html), C(json), C(junit) and C(prometheus).
  returned: success
  type: dict
  sample: {html: /srv/reports/flavors.html}
changes:
  description: The C(name) of each file that changed, and the C(action).
  returned: success
  type: list
  elements: dict
  sample: [{name: /srv/reports/flavors.html, action: create}]
"""

# The action plugin of the same name does the work.
