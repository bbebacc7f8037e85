---
device_tags_domains: []
device_tags_uri: qemu:///system
device_tags_become: true
device_tags_prune: false
device_tags_force: false
device_tags_fw_cfg: ""
device_tags_fw_cfg_dir: /var/lib/libvirt/device-tags
device_tags_config_drives: {}
device_tags_ignore: []
