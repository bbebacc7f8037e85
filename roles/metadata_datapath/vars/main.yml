---
_metadata_datapath_unit: rackwright-metadata.service
_metadata_datapath_link: "{{ metadata_datapath_unit_dir }}/multi-user.target.wants/{{ _metadata_datapath_unit }}"
_metadata_datapath_present: "{{ metadata_datapath_state == 'present' }}"
_metadata_datapath_resident: "{{ _metadata_datapath_present and metadata_datapath_reconciler | bool }}"

# An AWX survey gives a mapping as text.
_metadata_datapath_options: >-
  {{ (metadata_datapath_options | from_yaml if metadata_datapath_options is string else metadata_datapath_options)
     | default({}, true)
     | combine({'nova_metadata_host': metadata_datapath_nova_host} if metadata_datapath_nova_host else {})
     | combine({'metadata_proxy_shared_secret': metadata_datapath_secret} if metadata_datapath_secret else {}) }}
_metadata_datapath_cloud_options: >-
  {{ (metadata_datapath_connection | from_yaml if metadata_datapath_connection is string else metadata_datapath_connection)
     | default({}, true)
     | combine({'cloud': metadata_datapath_cloud} if metadata_datapath_cloud else {}) }}
