---
_metadata_datapath_unit: rackwright-metadata.service
_metadata_datapath_link: "{{ metadata_datapath_unit_dir }}/multi-user.target.wants/{{ _metadata_datapath_unit }}"
_metadata_datapath_present: "{{ metadata_datapath_state == 'present' }}"
_metadata_datapath_resident: "{{ _metadata_datapath_present and metadata_datapath_reconciler | bool }}"
_metadata_datapath_secret: >-
  {{ metadata_datapath_secret
     or (lookup('ansible.builtin.file', metadata_datapath_secret_file) if metadata_datapath_secret_file else '') }}

# An AWX survey gives a list or a mapping as text.
_metadata_datapath_given: >-
  {{ (metadata_datapath_options | from_yaml if metadata_datapath_options is string else metadata_datapath_options)
     | default({}, true) }}
_metadata_datapath_ignore: >-
  {{ [_metadata_datapath_given.ignore | default([]), metadata_datapath_ignore]
     | flatten | join(' ') | replace(',', ' ') | split }}
_metadata_datapath_options: >-
  {{ ({'deployment': openstack_deployment} if openstack_deployment | default('', true) else {})
     | combine(_metadata_datapath_given)
     | combine({'ignore': _metadata_datapath_ignore})
     | combine({'nova_metadata_host': metadata_datapath_nova_host} if metadata_datapath_nova_host else {})
     | combine({'metadata_proxy_shared_secret': _metadata_datapath_secret} if _metadata_datapath_secret else {}) }}
# neutron.yml needs unknown-resource to refuse a host that Nova does not know.
_metadata_datapath_cloud_options: >-
  {{ lookup('rackwright.openstack.role_connection', 'metadata_datapath')
     | combine({'ignore': _metadata_datapath_ignore | reject('eq', 'unknown-resource') | list}) }}
_metadata_datapath_bound_ports: >-
  {{ metadata_datapath_bound.ports | map('combine', {} if metadata_datapath_dhcp_hops | bool else {'next_hops': []}) | list }}
