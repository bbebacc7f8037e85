---
audit_has_site: "{{ site | default('', true) | string | trim | length > 0 }}"
audit_ignore_lists:
  - "{{ flavors_ignore | default([], true) }}"
  - "{{ deploy_templates_ignore | default([], true) }}"
  - "{{ one_time_use_ignore | default([], true) }}"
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
  site_steps: "{{ deploy_templates_site_steps | default([]) }}"
