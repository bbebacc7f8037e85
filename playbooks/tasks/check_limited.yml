---
- name: Check the site, if --limit or a job slice has left out localhost  # noqa: run-once[task]
  when: hostvars.localhost.checked_site is not defined
  run_once: true
  block:
    - name: Check the site
      ansible.builtin.import_tasks: begin_site.yml

    - name: Spare the later batches and plays that check
      ansible.builtin.set_fact:
        checked_site: {}
      delegate_to: localhost
      delegate_facts: true
