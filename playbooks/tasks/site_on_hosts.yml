---
# One play of site on its hosts: the role site_role applies the area site_area.
- name: Apply the area
  block:
    - name: Check the whole site before the first write
      ansible.builtin.import_tasks: check_limited.yml

    - name: Note that the host has begun
      rackwright.openstack.site_progress: {step: begun, area: "{{ site_area }}"}

    - name: Take the settings from the site
      ansible.builtin.import_tasks: site_variables.yml

    - name: Run the role
      ansible.builtin.include_role:
        name: rackwright.openstack.{{ site_role }}
      when: site_host.in_host_file

    - name: Note that the host has passed
      rackwright.openstack.site_progress: {step: passed, area: "{{ site_area }}"}
  always:
    - name: Bring the report up to date  # noqa: run-once[task]
      rackwright.openstack.site_progress: {step: report}
      run_once: true
