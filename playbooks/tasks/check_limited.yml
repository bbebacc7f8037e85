---
- name: Check the site, if --limit or a job slice has left out localhost  # noqa: run-once[task]
  when: hostvars.localhost.checked_site is not defined
  run_once: true
  block:
    - name: Check the site
      rackwright.openstack.site_check:
      module_defaults:
        rackwright.openstack.site_check: "{{ lookup('rackwright.openstack.playbook_options', 'site_check') }}"

    - name: Spare the later batches and plays that check
      ansible.builtin.set_fact:
        checked_site: {}
      delegate_to: localhost
      delegate_facts: true
