---
site_folder: "{{ site | default('', true) | string | trim | expanduser }}"
# It must not fail without a site: before ansible-core 2.19, a condition works out every variable that it names.
site_files: "{{ site_folder | rackwright.openstack.site_files if site_folder else site_no_files }}"
site_no_files:
  flavors: []
  deploy_templates: []
  node_traits: []
  one_time_use: []
  metadata_datapath: []
  domain_device_tags: []
  server_devices: []
site_flavors: "{{ site_files.flavors }}"
site_deploy_templates: "{{ site_files.deploy_templates }}"
site_node_traits: "{{ site_files.node_traits }}"

# The hosts for each file. Ansible would warn of a default group that is missing, also for a site without the file.
site_compute: "{{ 'compute' if 'compute' in groups else '!all' }}"
site_patterns:
  one_time_use: "{{ one_time_use_group | default(site_compute, true) }}"
  metadata_datapath: "{{ metadata_datapath_group | default(site_compute, true) }}"
  domain_device_tags: "{{ device_tags_group | default('hypervisors' if 'hypervisors' in groups else '!all', true) }}"

# Before ansible-core 2.19, a template cannot give null.
site_check_options: >-
  {{ site_check_basics | combine({'image_properties': flavors_image_properties} if flavors_image_properties | default('') else {}) }}
site_check_basics:
  path: "{{ site_folder }}"
  validation: "{{ 'strict' if flavors_validation | default('') in ['', none] else flavors_validation }}"
  allow: "{{ flavors_allow | default([], true) }}"
  profiles: "{{ flavors_profiles | default({}, true) }}"
  definitions: "{{ flavors_definitions | default([], true) }}"
  definitions_src: "{{ flavors_definitions_src | default([], true) }}"
  site_steps: "{{ deploy_templates_site_steps | default([], true) }}"
  ignore: "{{ site_ignore | default([], true) }}"
  ignore_in:
    flavors: "{{ flavors_ignore | default([], true) }}"
    deploy_templates: "{{ deploy_templates_ignore | default([], true) }}"
    node_traits: "{{ deploy_templates_ignore | default([], true) }}"
    one_time_use: "{{ one_time_use_ignore | default([], true) }}"
    metadata_datapath: "{{ metadata_datapath_ignore | default([], true) }}"
    domain_device_tags: "{{ device_tags_ignore | default([], true) }}"
    server_devices: "{{ server_devices_ignore | default([], true) }}"
