---
# An entry of a list has the options of its module, so it is handed over whole.
- name: Create each kind after those that it names
  module_defaults:
    group/awx.awx.controller: "{{ _login | combine({'state': _setup.state}) }}"
  vars:
    # Only check mode leaves something without an ID. The modules fail on what names such a thing.
    _unmade: "{{ (_templates.results + _workflows.results) | rejectattr('id', 'defined') | map(attribute='item.name') | list }}"
    _nodes: "{{ controller_workflows | subelements('simplified_workflow_nodes', skip_missing=true) }}"
  block:
    - name: Create the credential types
      awx.awx.credential_type:
        name: "{{ item.name }}"
      module_defaults:
        awx.awx.credential_type: "{{ item }}"
      loop: "{{ controller_credential_types }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
      module_defaults:
        awx.awx.job_template: "{{ item }}"
      loop: "{{ controller_templates }}"
      loop_control:
        label: "{{ item.name }}"
      register: _templates

    - name: Create the workflows
      awx.awx.workflow_job_template:
        name: "{{ item.name }}"
      module_defaults:
        awx.awx.workflow_job_template: "{{ item | dict2items | rejectattr('key', 'eq', 'simplified_workflow_nodes') | items2dict }}"
      loop: "{{ controller_workflows }}"
      loop_control:
        label: "{{ item.name }}"
      register: _workflows

    - name: Create what belongs to a template or a workflow, and is deleted with it
      when: _setup.state != 'absent'
      vars:
        _links: [success_nodes, failure_nodes, always_nodes]
        _unmade_nodes: "{{ _made_nodes.results | rejectattr('id', 'defined') | list }}"
      block:
        - name: Create the nodes
          awx.awx.workflow_job_template_node:
            workflow_job_template: "{{ item.0.name }}"
            organization: "{{ item.0.organization | default(omit) }}"
            identifier: "{{ item.1.identifier }}"
          module_defaults:
            awx.awx.workflow_job_template_node: "{{ item.1 | dict2items | rejectattr('key', 'in', _links) | items2dict }}"
          loop: "{{ _nodes }}"
          loop_control:
            label: "{{ item.1.identifier }}"
          when: item.0.name not in _unmade and item.1.unified_job_template | default('') not in _unmade
          register: _made_nodes

        - name: Link the nodes
          awx.awx.workflow_job_template_node:
            workflow_job_template: "{{ item.0.name }}"
            organization: "{{ item.0.organization | default(omit) }}"
            identifier: "{{ item.1.identifier }}"
            success_nodes: "{{ item.1.success_nodes | default(omit) }}"
            failure_nodes: "{{ item.1.failure_nodes | default(omit) }}"
            always_nodes: "{{ item.1.always_nodes | default(omit) }}"
            state: present
          loop: "{{ _nodes }}"
          loop_control:
            label: "{{ item.1.identifier }}"
          when: _unmade_nodes == [] and _links | intersect(item.1 | list) != []

        - name: Create the schedules
          awx.awx.schedule:
            name: "{{ item.name }}"
          module_defaults:
            awx.awx.schedule: "{{ item }}"
          loop: "{{ controller_schedules }}"
          loop_control:
            label: "{{ item.name }}"
          when: item.unified_job_template not in _unmade
          register: _schedules

        - name: Name what check mode could not compare
          ansible.builtin.debug:
            msg: "A real run would go on to {{ _waiting | join(' and ') }}, which name what does not exist yet."
          vars:
            _waiting: >-
              {{ (['the nodes of the workflow'] if _unmade_nodes else [])
                 + (['the schedule'] if _schedules.results | select('skipped') | list else []) }}
          when: _waiting != []
          changed_when: true
