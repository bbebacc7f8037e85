---
# With site_hosts, it also tells of settings that would reach no host.
- name: Check the site
  rackwright.openstack.site_check:
    hosts: "{{ site_hosts | default(omit) }}"
    groups: "{{ groups if site_hosts is defined else omit }}"
    fail_on_error: false
  module_defaults:
    rackwright.openstack.site_check: "{{ site_check_options }}"
  register: checked_site

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    findings: "{{ checked_site.findings }}"
    report_sections: "{{ {'title': 'Check of ' ~ site_folder} | combine({'plans': checked_site.plans} if checked_site.plans else {}) }}"
