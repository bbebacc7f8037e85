---
# A survey gives text.
device_tags_listed: "{{ (device_tags_domains | from_yaml or []) if device_tags_domains is string else device_tags_domains }}"
device_tags_drives: >-
  {{ (device_tags_config_drives | from_yaml or {}) if device_tags_config_drives is string else device_tags_config_drives }}
# YAML reads a name such as 101 as a number, and the module returns it as text.
_device_tags_paths: "{{ dict(device_tags_drives | map('string') | zip(device_tags_drives.values())) }}"
