---
# The secret comes from the variable metadata_datapath_secret. In a file that Ansible Vault encrypts, it could stand here.
hosts:
  example_edge_hosts:
    nova_metadata_host: nova.example.org
    nova_metadata_protocol: https
    provider_cidr: 100.100.0.0/16
