---
- name: Begin the explanation
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Announce the report
      ansible.builtin.import_tasks: tasks/announce_report.yml

- name: Ask each compute host about its hardware
  hosts: "{{ lookup('rackwright.openstack.playbook_options', 'audited_hosts', role='scheduler') }}"
  gather_facts: false
  tasks:
    - name: Read its NUMA cells and PCI devices
      ansible.builtin.import_tasks: tasks/read_hardware.yml

- name: Tell which hosts take a flavor, and what rules the others out
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Judge every host as the scheduler would
      rackwright.openstack.flavor_fit_info:
        hosts: "{{ dict(read | zip(read | map('extract', hostvars, 'audited_hardware'))) }}"
      vars:
        read: "{{ groups.all | map('extract', hostvars) | selectattr('audited_hardware', 'defined') | map(attribute='inventory_hostname') | list }}"
      module_defaults:
        rackwright.openstack.flavor_fit_info: "{{ lookup('rackwright.openstack.playbook_options', 'explain') }}"
      register: explained

    - name: Name the cloud
      rackwright.openstack.release_info:
      module_defaults:
        rackwright.openstack.release_info: "{{ lookup('rackwright.openstack.playbook_options', 'nova_release') }}"
      register: explained_on

    - name: Show the funnel
      ansible.builtin.debug:
        msg: "{{ explained | rackwright.openstack.fit_report | rackwright.openstack.readable }}"

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        findings: "{{ explained.findings }}"
        report_about: "{{ explained_on.about | combine({'scheduler_source': explained.scheduler_source}) }}"
        report_sections: {title: Hosts for a flavor, fit: "{{ explained.flavors }}"}
