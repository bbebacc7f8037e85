---
# Its tasks run on localhost, or if --limit has left that out, on the first host that is left.
- name: Begin the audit
  hosts: "{{ 'localhost,all' if ansible_limit is defined else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Announce the report  # noqa: run-once[task]
      ansible.builtin.import_tasks: tasks/announce_report.yml
      run_once: true

    - name: Refuse to pass without a look at the cloud  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: Drift is to be an error, but --limit leaves out localhost, which reads the cloud. Add localhost to the limit.
      run_once: true
      when:
        - inventory_hostname not in ['localhost', '127.0.0.1', '::1']
        - lookup('rackwright.openstack.playbook_options', 'audit_info').fail_on_drift | default(false) | bool

- name: Ask each compute host about its metadata datapath
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'audited_hosts', role='metadata_datapath') }}"
  gather_facts: false
  tasks:
    - name: Read the health of the datapath
      rackwright.openstack.metadata_datapath_info:
      module_defaults:
        rackwright.openstack.metadata_datapath_info: "{{ lookup('rackwright.openstack.playbook_options', 'metadata_datapath_info') }}"
      become: "{{ lookup('rackwright.openstack.playbook_options', 'become', role='metadata_datapath') }}"
      register: audited_datapath
      # A host that does not answer is a finding of the report.
      ignore_unreachable: true
      failed_when: false

- name: Ask each compute host which of its devices should be one-time-use
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'audited_hosts', role='one_time_use') }}"
  gather_facts: false
  tasks:
    - name: Read its settings and records
      rackwright.openstack.one_time_host:
      module_defaults:
        rackwright.openstack.one_time_host: "{{ lookup('rackwright.openstack.playbook_options', 'one_time_host') }}"
      become: "{{ lookup('rackwright.openstack.playbook_options', 'become', role='one_time_use') }}"
      register: audited_devices
      ignore_unreachable: true
      failed_when: false
      when: audited_datapath | default({}) is not unreachable

- name: Ask each compute host about its hardware
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'audited_hosts', role='scheduler') }}"
  gather_facts: false
  tasks:
    - name: Read its NUMA cells and PCI devices
      ansible.builtin.import_tasks: tasks/read_hardware.yml

- name: Check a live cloud, and change nothing
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    # What such a file states would pass for unmanaged.
    - name: Look for files of the site that are not read
      rackwright.openstack.site_check:
        fail_on_error: false
      module_defaults:
        rackwright.openstack.site_check: "{{ lookup('rackwright.openstack.playbook_options', 'site_check') }}"
      register: audited_site
      when: lookup('rackwright.openstack.playbook_options', 'folder') != ''

    - name: Read and check the cloud
      rackwright.openstack.audit_info:
        device_hosts: "{{ dict(read | zip(read | map('extract', hostvars, 'audited_devices'))) }}"
        hosts: "{{ dict(measured | zip(measured | map('extract', hostvars, 'audited_hardware'))) }}"
      vars:
        measured: "{{ groups.all | map('extract', hostvars) | selectattr('audited_hardware', 'defined') | map(attribute='inventory_hostname') | list }}"
        # Only names: before ansible-core 2.19, a list of hostvars would work out every variable of every host.
        read: "{{ groups.all | map('extract', hostvars) | selectattr('audited_devices', 'defined') | map(attribute='inventory_hostname') | list }}"
      module_defaults:
        rackwright.openstack.audit_info: "{{ lookup('rackwright.openstack.playbook_options', 'audit_info') }}"
      register: audited

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        asked: "{{ groups.all | map('extract', hostvars) | selectattr('audited_datapath', 'defined') | map(attribute='inventory_hostname') | list }}"
        health: >-
          {{ dict(asked | zip(asked | map('extract', hostvars, 'audited_datapath')))
             | rackwright.openstack.datapath_health(ignore=lookup('rackwright.openstack.playbook_options', 'audit_ignore')) }}
        unread: "{{ audited_site.findings | default([]) | selectattr('code', 'in', ['mistyped-file', 'unknown-file']) | list }}"
        findings: "{{ unread + audited.findings + health.findings }}"
        report_about: "{{ audited.about }}"
        report_sections: >-
          {{ audited.sections | combine({'title': 'Audit'}, {'datapath': health.hosts} if health.hosts else {}) }}
