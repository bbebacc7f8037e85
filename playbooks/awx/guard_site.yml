---
- name: Make sure that this job may apply the site
  hosts: localhost
  gather_facts: false
  tags: [always]
  vars:
    # AWX gives each variable under the prefix tower_, and may give it under awx_ too.
    _job: "{{ awx_job_id | default(tower_job_id, true) | default('', true) }}"
    _template: "{{ awx_job_template_name | default(tower_job_template_name, true) | default('', true) }}"
    _workflow: "{{ awx_workflow_job_name | default(tower_workflow_job_name, true) | default('', true) }}"
    _workflow_job: "{{ awx_workflow_job_id | default(tower_workflow_job_id, true) | default('', true) }}"
    _project_revision: "{{ awx_project_revision | default(tower_project_revision, true) | default('', true) }}"
    _project_branch: "{{ awx_project_scm_branch | default(tower_project_scm_branch, true) | default('', true) }}"
    _branch: "{{ awx_job_scm_branch | default(tower_job_scm_branch, true) | default(_project_branch, true) }}"
    # The project's revision says nothing of a job that runs another branch.
    _revision: >-
      {{ _project_revision if _branch == _project_branch else _branch if _branch | string is match('[0-9a-f]{40}$') else '' }}
    _previewed: "{{ previewed_revision | default('', true) }}"
    _in_workflow: "{{ true if _workflow or _workflow_job else false }}"
  tasks:
    - name: Refuse a job that says nothing of itself
      ansible.builtin.fail:
        msg: >-
          This is an AWX job, but it has neither awx_job_id nor tower_job_id, so nothing tells whether it is sliced or
          was approved. Upgrade the collection. To run with no guard, import only rackwright.openstack.site.
      when:
        - not _job
        - lookup('ansible.builtin.env', 'AWX_PRIVATE_DATA_DIR') | length > 0

    - name: Refuse a job that may be a slice
      ansible.builtin.fail:
        msg: >-
          This job runs in a workflow, and lacks the name of that or of its job template, so nothing tells whether it
          is sliced. Launch it again from a job template.
      when: _in_workflow | bool and not (_workflow and _template)

    # Every slice has a localhost of its own. AWX runs the slices in a workflow that has the job template's name.
    - name: Refuse to be sliced
      ansible.builtin.fail:
        msg: >-
          {{ _template }} is sliced, so each slice would write the whole site at the same time.
          Set its job slicing to 1. If it is not sliced, give the workflow a name of its own.
      when: _in_workflow | bool and _workflow == _template

    - name: Tell the rest of the workflow which revision was previewed
      ansible.builtin.set_stats:
        data:
          previewed_revision: "{{ _revision }}"
        aggregate: false
      when: ansible_check_mode

    - name: Refuse a revision that nobody has approved
      ansible.builtin.fail:
        msg: >-
          The project has moved from {{ _previewed }} to {{ _revision }} since the preview, so
          nothing is applied. Start the workflow again.
      when:
        - not ansible_check_mode
        - true if _previewed and _revision else false
        - _previewed | string != _revision | string

    - name: Refuse a revision that cannot be compared with a previewed one
      ansible.builtin.fail:
        msg: >-
          {{ 'AWX names no revision for this job or for its preview. Keep the project in Git, and run its own branch.'
             if previewed_revision is defined else
             'No earlier node of this workflow has previewed the site. Add one that runs this job template as a check.' }}
          Nothing is applied. To apply whatever the project holds, give the workflow the variable
          rackwright_require_preview: false.
      when:
        - not ansible_check_mode
        - _in_workflow | bool or previewed_revision is defined
        - not (_previewed and _revision)
        - rackwright_require_preview | default(true) | string | lower not in ['false', 'no']
