---
# With site_hosts, it also tells of settings that would reach no host.
- name: Check the site
  rackwright.openstack.site_check:
    hosts: "{{ site_hosts | default(omit) }}"
    groups: "{{ groups if site_hosts is defined else omit }}"
    detected: "{{ site_releases | default(omit) }}"
    fail_on_error: false
  module_defaults:
    rackwright.openstack.site_check: "{{ lookup('rackwright.openstack.playbook_options', 'site_check') }}"
  register: checked_site

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    # Only the lookup holds settings.yml against the inventory.
    site_findings: "{{ lookup('rackwright.openstack.playbook_options', 'findings') }}"
    findings: "{{ site_findings + checked_site.findings | reject('in', site_findings) | list }}"
    report_about: "{{ checked_site.about }}"
    site_title: "{{ site_heading | default('Check of') }} {{ lookup('rackwright.openstack.playbook_options', 'folder') }}"
    report_sections: "{{ {'title': site_title} | combine({'plans': checked_site.plans} if checked_site.plans else {}) }}"
