---
# Not `is defined`: a mistyped variable inside it must fail.
_one_time_use_has_spec: "{{ query('varnames', '^one_time_use_device_spec$') | length > 0 }}"

# A host returns checked if a tool owns Nova's files, and that tool does the restart.
_one_time_use_is_owned: "{{ one_time_use_config.checked is defined }}"
_one_time_use_restart: >-
  {{ [] if _one_time_use_is_owned | bool else one_time_use_restart_command or one_time_use_config.restart_command | default([]) }}

# Only the modules that run on the controller get these.
_one_time_use_cloud_options: >-
  {{ lookup('rackwright.openstack.role_connection', 'one_time_use')
     | combine({'ignore': one_time_use_ignore, 'release': openstack_release | default(none)}) }}
_one_time_use_pool_options:
  hold: "{{ one_time_use_hold }}"
  hold_aggregates: "{{ one_time_use_hold_aggregates }}"
  # Under serial, the hosts of later batches have only what the inventory or the command line says.
  host_names: >-
    {{ ansible_play_hosts_all | map('extract', hostvars) | map(attribute='one_time_use_seen.names', default=[])
       | zip(ansible_play_hosts_all | map('extract', hostvars) | map(attribute='one_time_use_host', default=''))
       | map('flatten') | list }}
# A host with a report is done. It skips this pass of the role, and still has the results of an earlier one.
_one_time_use_requests: >-
  {{ ansible_play_batch | map('extract', hostvars) | rejectattr('one_time_use_outcome.report', 'defined')
     | map(attribute=_one_time_use_step ~ '.request', default={}) | select | list }}

# A slice of an AWX job does not see the other hosts. Localhost has the variables that are given to all of them.
_one_time_use_host_of_all: >-
  {{ hostvars.localhost.one_time_use_host | default('', true)
     if one_time_use_host and inventory_hostname != 'localhost' and _one_time_use_in_awx | bool else '' }}
_one_time_use_in_awx: >-
  {{ awx_job_id is defined or tower_job_id is defined or lookup('ansible.builtin.env', 'AWX_PRIVATE_DATA_DIR') != '' }}
