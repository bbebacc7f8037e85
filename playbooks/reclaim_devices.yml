---
- name: Clean burned one-time-use devices, and release those that are proved clean
  hosts: "{{ one_time_use_group | default('compute', true) }}"
  serial: "{{ batch_size | default('100%', true) }}"
  gather_facts: false
  vars_files: [vars/site.yml]
  tasks:
    - name: Take the profiles and holds from the site, if one is named
      ansible.builtin.include_tasks: tasks/site_variables.yml
      vars: {site_file: one_time_use}
      when: site_folder != ''

    - name: Take the cloud that the other playbooks take
      ansible.builtin.set_fact:
        one_time_use_cloud: "{{ cloud }}"
      when: cloud | default('', true) | length > 0

    - name: Run the role
      ansible.builtin.import_role:
        name: rackwright.openstack.one_time_use
        tasks_from: reclaim
