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
  tasks:
    - name: Create each kind after those that it names
      ansible.builtin.include_role:
        name: infra.aap_configuration.controller_{{ rackwright_kind }}
      loop: [credential_types, job_templates, workflow_job_templates, schedules]
      loop_control:
        loop_var: rackwright_kind
