---
- name: Begin the report, and check the site
  vars:
    site_patterns: "{{ lookup('rackwright.openstack.playbook_options', 'patterns') }}"
    site_hosts:
      one_time_use: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.one_time_use) }}"
      metadata_datapath: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.metadata_datapath) }}"
      domain_device_tags: "{{ query('ansible.builtin.inventory_hostnames', site_patterns.domain_device_tags) }}"
    site_heading: Site
  block:
    - name: Begin the report
      rackwright.openstack.site_progress:
        step: open
        files: "{{ lookup('rackwright.openstack.playbook_options', 'files') }}"
        hosts: "{{ site_hosts }}"
        report: "{{ lookup('rackwright.openstack.playbook_options', 'report') }}"

    - name: Check the site
      ansible.builtin.import_tasks: check_site.yml
