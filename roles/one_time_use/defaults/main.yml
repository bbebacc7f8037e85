---
one_time_use_cloud: ""
one_time_use_connection: {}
one_time_use_controller: localhost
one_time_use_become: true
one_time_use_host: ""
one_time_use_profiles: []
one_time_use_erase: false
one_time_use_adopt: false
one_time_use_hold: []
one_time_use_hold_aggregates: []
one_time_use_ignore: []
one_time_use_records_dir: /var/lib/rackwright/one-time-use
one_time_use_root: /
one_time_use_concurrency: 4
one_time_use_nova_conf: /etc/nova/nova.conf
one_time_use_force: false
one_time_use_restart_command: []
