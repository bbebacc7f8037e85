---
# Only the modules of the action group get these, and they run on the controller.
_one_time_use_cloud_options: >-
  {{ (one_time_use_connection | from_yaml if one_time_use_connection is string else one_time_use_connection)
     | default({}, true)
     | combine({'cloud': one_time_use_cloud} if one_time_use_cloud else {})
     | combine({'hold': _one_time_use_hold, 'hold_aggregates': _one_time_use_aggregates})
     | combine({'ignore': _one_time_use_ignore}) }}
_one_time_use_names: "{{ [one_time_use_host] if one_time_use_host else [ansible_facts.nodename, ansible_facts.fqdn] }}"
_one_time_use_bad_holds: >-
  {{ (one_time_use_pool.findings + one_time_use_survey.findings)
     | selectattr('code', 'eq', 'unmatched-hold') | map(attribute='message') | unique }}

# An AWX survey gives a list as text: blank, or with commas or lines.
_one_time_use_word: '[^,\s]+'
_one_time_use_hold: >-
  {{ one_time_use_hold | regex_findall(_one_time_use_word) if one_time_use_hold is string else one_time_use_hold }}
_one_time_use_aggregates: >-
  {{ [one_time_use_hold_aggregates] | flatten | join(',') | regex_findall(_one_time_use_word) }}
_one_time_use_ignore: "{{ [one_time_use_ignore] | flatten | join(',') | regex_findall(_one_time_use_word) }}"
