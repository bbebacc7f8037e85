---
metadata_datapath_state: present
metadata_datapath_secret: ""
metadata_datapath_nova_host: ""
metadata_datapath_options: {}
metadata_datapath_source: host
metadata_datapath_ports: []
metadata_datapath_cloud: ""
metadata_datapath_connection: {}
metadata_datapath_controller: localhost
metadata_datapath_host: ""
metadata_datapath_become: true
metadata_datapath_reconciler: true
metadata_datapath_start: true
metadata_datapath_lease: 120
metadata_datapath_state_dir: /var/lib/rackwright/metadata
metadata_datapath_program: /usr/local/sbin/metadata-reconciler
metadata_datapath_unit_dir: /etc/systemd/system
