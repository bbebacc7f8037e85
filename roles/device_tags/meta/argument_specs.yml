---
argument_specs:
  main:
    short_description: Tag the devices of libvirt domains, and hand the document to their guests
    description:
      - Runs M(rackwright.openstack.domain_device_tags), and registers its result as C(device_tags_result). Then runs
        M(rackwright.openstack.config_drive) for each drive. Run it on hypervisors, which need libvirt-python.
      - It returns C(device_tags_outcomes), by host, with C(set_stats).
    author: The rackwright.openstack developers
    options:
      device_tags_domains:
        description: This host's domains, each with C(name) and C(tags), as a list or as YAML text.
        type: raw
        default: []
      device_tags_uri:
        description: The libvirt connection.
        type: str
        default: qemu:///system
      device_tags_become:
        description: Whether to work as root.
        type: bool
        default: true
      device_tags_prune:
        description: Whether to remove the tags of a listed domain's other devices.
        type: bool
        default: false
      device_tags_force:
        description: Whether to tag domains that Nova owns.
        type: bool
        default: false
      device_tags_fw_cfg:
        description: Whether the domains get the document through fw_cfg. If empty, each stays as it is.
        type: raw
        default: ""
      device_tags_fw_cfg_dir:
        description: The folder for the fw_cfg files.
        type: path
        default: /var/lib/libvirt/device-tags
      device_tags_config_drives:
        description:
          - The path of a config drive by the name of a listed domain, as a mapping or as YAML text. The role writes the
            image, and does not attach it.
        type: raw
        default: {}
      device_tags_config_drive_format:
        description: V(iso9660) or V(vfat). If unset, an image keeps its own, and a new one gets V(iso9660).
        type: str
      device_tags_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      openstack_deployment:
        description: What has installed OpenStack on the host, as in the module's option C(deployment).
        type: str
