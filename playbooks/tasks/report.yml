---
# Takes findings, and report_sections for the page. See docs/reports.md.
- name: Write the report
  rackwright.openstack.report:
    findings: "{{ findings }}"
    # Only the page needs them, and Ansible is slow to pass a large value.
    sections: "{{ report_sections | default({}) if report_html | default('') else {} }}"
    html: "{{ report_html | default('') }}"
    json: "{{ report_json | default('') }}"
    junit: "{{ report_junit | default('') }}"
    limit: "{{ omit if report_limit | default('') == '' else report_limit }}"
  register: reported

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ reported.text | rackwright.openstack.readable }}"

- name: Fail if one is an error
  ansible.builtin.fail:
    msg: There are errors among the findings above.
  when: reported.summary.errors > 0
