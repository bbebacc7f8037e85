---
audit_has_site: "{{ site | default('', true) | string | trim | length > 0 }}"
# The playbook site runs a role, and so applies its variables, only if the folder has a file for it.
audit_has_flavors: "{{ site_flavors != [] }}"
audit_has_bare_metal: "{{ site_deploy_templates + site_node_traits != [] }}"
audit_holds:
  one_time_use_hold: "{{ one_time_use_hold | default([], true) }}"
  one_time_use_hold_aggregates: "{{ one_time_use_hold_aggregates | default([], true) }}"
audit_ignore_lists:
  - "{{ flavors_ignore | default([], true) }}"
  - "{{ deploy_templates_ignore | default([], true) }}"
  - "{{ one_time_use_ignore | default([], true) }}"
  - "{{ metadata_datapath_ignore | default([], true) }}"
  - "{{ site_ignore | default([], true) }}"
# A survey gives a list as one text.
audit_ignored: "{{ audit_ignore_lists | flatten | join(' ') | replace(',', ' ') | split }}"

# What audit_info and site_export both take.
audit_options: >-
  {{ flavors_connection | default({}, true) | combine(audit_settings | dict2items | selectattr('value') | items2dict) }}
audit_settings:
  cloud: "{{ cloud | default('') }}"
  baremetal_cloud: "{{ baremetal_cloud | default((deploy_templates_connection | default({}, true)).baremetal_cloud | default(''), true) }}"
  ignore: "{{ audit_ignored }}"
  definitions: "{{ flavors_definitions | default([]) }}"
  definitions_src: "{{ flavors_definitions_src | default([]) }}"
  image_properties: "{{ flavors_image_properties | default({}, true) }}"
  site_steps: "{{ deploy_templates_site_steps | default([]) }}"
