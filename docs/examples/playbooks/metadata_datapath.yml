---
# ansible-playbook metadata_datapath.yml -i inventory -e @secrets.yml --ask-vault-pass
# secrets.yml holds vault_metadata_secret, the metadata_proxy_shared_secret of Nova's [neutron] section.
- name: Let each compute host serve metadata to its own guests
  hosts: compute
  serial: 25%
  gather_facts: false
  roles:
    - role: rackwright.openstack.metadata_datapath
      vars:
        metadata_datapath_nova_host: nova.internal.example.com
        metadata_datapath_secret: "{{ vault_metadata_secret }}"
        metadata_datapath_options:
          provider_cidr: 100.100.0.0/16  # a range that no host has a route to
