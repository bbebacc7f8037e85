---
# Only the modules of the action group get these, and they run on the controller.
_one_time_use_cloud_options: >-
  {{ one_time_use_connection
     | combine({'cloud': one_time_use_cloud} if one_time_use_cloud else {})
     | combine({'hold': one_time_use_hold, 'hold_aggregates': one_time_use_hold_aggregates})
     | combine({'ignore': one_time_use_ignore}) }}
_one_time_use_names: "{{ [one_time_use_host] if one_time_use_host else [ansible_facts.nodename, ansible_facts.fqdn] }}"
