---
- name: Create the credential types, job templates, workflow and schedule in AWX
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/settings.yml
    - vars/credential_types.yml
    - vars/questions.yml
    - vars/job_templates.yml
    - vars/workflows.yml
    - vars/schedules.yml
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    # The variables are those of infra.aap_configuration. For a blank one, awx.awx reads its own environment and files.
    _login_or_blanks:
      controller_host: "{{ aap_hostname | default('') }}"
      controller_username: "{{ aap_username | default('') }}"
      controller_password: "{{ aap_password | default('') }}"
      controller_oauthtoken: "{{ aap_token | default('') }}"
      validate_certs: "{{ aap_validate_certs | default('') }}"
      request_timeout: "{{ aap_request_timeout | default('') }}"
    _login: "{{ _login_or_blanks | dict2items | rejectattr('value', 'in', ['', none]) | items2dict }}"
  tasks:
    - name: Check the settings, and what they name
      ansible.builtin.set_fact:
        _setup: "{{ lookup('rackwright.openstack.awx_setup', login=_login) }}"

    - name: Refuse what would fail halfway
      ansible.builtin.fail:
        msg: "{{ _setup.refusal }}"
      when: _setup.refusal != ''

    # Both are included, not imported, so that only the collection that is used has to be installed.
    - name: Configure AWX
      ansible.builtin.include_tasks: tasks/awx.yml
      when: _setup.controller == 'awx'

    - name: Configure AAP, each kind after those that it names
      ansible.builtin.include_role:
        name: infra.aap_configuration.controller_{{ rackwright_kind }}
      loop: [credential_types, job_templates, workflow_job_templates, schedules]
      loop_control:
        loop_var: rackwright_kind
      when: _setup.controller == 'aap'
