---
guest_device_roles_state: present
guest_device_roles_sources: [metadata, config_drive, fw_cfg]
guest_device_roles_nic_names: alternative
guest_device_roles_required: []
guest_device_roles_timeout: 10
guest_device_roles_ignore: []
guest_device_roles_root: /
guest_device_roles_become: true
