---
- name: Refuse a folder that holds no site
  ansible.builtin.fail:
    msg: "{{ site_folder }} holds neither flavors.yml nor deploy_templates.yml. Name a site folder with -e site=DIR."
  when: site_flavors + site_deploy_templates == []

- name: Check the flavors
  rackwright.openstack.flavor_check:
    src: "{{ site_flavors }}"
    validation: "{{ flavors_validation | default(omit) }}"
    allow: "{{ flavors_allow | default(omit) }}"
    ignore: "{{ flavors_ignore | default(omit) }}"
    profiles: "{{ flavors_profiles | default(omit) }}"
    definitions: "{{ flavors_definitions | default(omit) }}"
    definitions_src: "{{ flavors_definitions_src | default(omit) }}"
    image_properties: "{{ flavors_image_properties | default(omit) }}"
    fail_on_error: false
  register: checked_flavors

- name: Check the deploy templates
  rackwright.openstack.deploy_template_check:
    src: "{{ site_deploy_templates }}"
    site_steps: "{{ deploy_templates_site_steps | default(omit) }}"
    ignore: "{{ deploy_templates_ignore | default(omit) }}"
    fail_on_error: false
  register: checked_templates

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    findings: "{{ checked_flavors.findings + checked_templates.findings }}"
