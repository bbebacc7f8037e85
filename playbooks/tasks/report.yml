---
# Takes findings, report_about, and report_sections for the page. See docs/reports.md.
- name: Write the report
  rackwright.openstack.report:
    findings: "{{ findings }}"
    about: "{{ report_about | default({}) }}"
    # Ansible is slow to pass a large value.
    sections: "{{ report_sections | default({}) if lookup('rackwright.openstack.playbook_options', 'shows_sections') else {} }}"
  module_defaults:
    rackwright.openstack.report: "{{ lookup('rackwright.openstack.playbook_options', 'report') }}"
  register: reported

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ reported.text | rackwright.openstack.readable }}"

- name: Fail if one is an error
  ansible.builtin.fail:
    msg: There are errors among the findings above.
  when: reported.summary.errors > 0
