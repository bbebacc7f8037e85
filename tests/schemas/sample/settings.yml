---
cloud: mycloud
openstack_release: "2026.1"
openstack_deployment: packages
batch_size: 25%
report_limit: 10
flavors_allow: ["acme:*"]
flavors_validation: strict
flavors_prune: false
flavors_connection: {interface: internal, timeout: 60}
flavors_ignore: [unread-spec]
one_time_use_become: true
scheduler: {max_instances_per_host: 20, pci_in_placement: true}
