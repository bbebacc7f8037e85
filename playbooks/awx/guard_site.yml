---
- name: Make sure that this job may apply the site
  hosts: localhost
  gather_facts: false
  tags: [always]
  tasks:
    # Every slice has a localhost of its own. AWX runs the slices in a workflow that has the job template's name.
    - name: Refuse to be sliced
      ansible.builtin.fail:
        msg: >-
          {{ awx_job_template_name }} is sliced, so each slice would write the whole site at the same time.
          Set its job slicing to 1. If it is not sliced, give the workflow a name of its own.
      when: awx_workflow_job_name is defined and awx_workflow_job_name == awx_job_template_name

    - name: Tell the rest of the workflow which revision was previewed
      ansible.builtin.set_stats:
        data:
          previewed_revision: "{{ awx_project_revision | default('') }}"
        aggregate: false
      when: ansible_check_mode

    - name: Refuse a revision that nobody has approved
      ansible.builtin.fail:
        msg: >-
          The project has moved from {{ previewed_revision }} to {{ awx_project_revision }} since the preview, so
          nothing is applied. Start the workflow again.
      when:
        - not ansible_check_mode
        - previewed_revision is defined
        - previewed_revision != awx_project_revision | default('')
