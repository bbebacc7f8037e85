---
argument_specs:
  main:
    short_description: Clean burned one-time-use PCI devices, and release those that are proved clean
    description:
      - Run it on the compute hosts. The calls to Placement are made on the controller, so no host gets a credential.
      - It writes Nova's C([pci]) settings if C(one_time_use_device_spec) is set, and then reclaims the devices.
        C(tasks_from) V(enable) or V(reclaim) runs one of the two.
      - It returns C(one_time_use_settings), C(one_time_use_cleanings) and C(one_time_use_findings) with C(set_stats).
    author: The rackwright.openstack developers
    options: &options
      openstack_release:
        description: The OpenStack release, by number or name. If unset, it is worked out from the cloud.
        type: raw
      openstack_deployment:
        description: What has installed Nova on the host, which is V(packages), V(kolla-ansible), V(openstack-ansible) or
          V(edpm). It gives Nova's files, their order and the restart command. If a tool owns the files, its override is
          written on the controller, and the host is only checked.
        type: str
      one_time_use_cloud:
        description: The name of an admin login in the controller's C(clouds.yaml). If empty, C(OS_CLOUD) counts.
        type: str
        default: ""
      one_time_use_connection:
        description: Any other connection options of the modules, such as C(auth) and C(region_name).
        type: raw
        default: {}
      one_time_use_controller:
        description: The host that calls Placement, and that has a deployment tool's overrides.
        type: str
        default: localhost
      one_time_use_become:
        description: Whether the work on the compute host uses C(become).
        type: bool
        default: true
      one_time_use_host:
        description: The host's name in Placement, if that is neither its host name nor its fully qualified one.
          Set it for each host.
        type: str
        default: ""
      one_time_use_profiles:
        description: The cleaning profiles. A device that none is for is never touched.
        type: raw
        default: []
      one_time_use_erase:
        description: Allows the cleaning, which destroys the data on a device.
        type: bool
        default: false
      one_time_use_adopt:
        description: Takes a free device that has no record yet for clean.
        type: bool
        default: false
      one_time_use_hold:
        description: Providers that are neither erased nor released, by name, UUID or shell pattern.
        type: list
        elements: str
        default: []
      one_time_use_hold_aggregates:
        description: UUIDs of Placement aggregates whose members are on hold.
        type: list
        elements: str
        default: []
      one_time_use_keep_holds:
        description: Makes each host remember the holds that it sees, whatever later runs pass.
        type: bool
        default: false
      one_time_use_end_holds:
        description: Providers whose remembered hold ends, by name, UUID or shell pattern. A list, or text.
        type: raw
        default: []
      one_time_use_retire:
        description: Providers that are no longer one-time-use, by name or shell pattern. Their host sets their records aside.
        type: list
        elements: str
        default: []
      one_time_use_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      one_time_use_records_dir:
        description: The folder on the host that holds the records, locks and logs.
        type: str
        default: /var/lib/rackwright/one-time-use
      one_time_use_root:
        description: Where the host's C(sys), C(dev), C(etc) and C(run) are, if Ansible reaches a container.
        type: str
        default: /
      one_time_use_concurrency:
        description: How many devices of one host are cleaned at once.
        type: int
        default: 4
      one_time_use_device_spec:
        description: All entries of the host's C([pci]device_spec). If unset, Nova's settings are left alone.
        type: raw
      one_time_use_nova_conf:
        description: The file that holds the compute service's C([pci]) section. With C(openstack_deployment), the
          default stands for that one's file.
        type: str
        default: /etc/nova/nova.conf
      one_time_use_config_files:
        description: Every file and folder that nova-compute reads, in its order. If empty, the tag has to hold in every
          order that Nova may use.
        type: list
        elements: str
        default: []
      one_time_use_override_dir:
        description: The full path of the deployment tool's folder on the controller. If empty, it is C(/etc/kolla/config)
          or C(/etc/openstack_deploy). EDPM needs it.
        type: str
        default: ""
      one_time_use_override_name:
        description: The host's name in the deployment tool's inventory, if that is not its name in this one. Set it for
          each host.
        type: str
        default: ""
      one_time_use_force:
        description: Writes a C(device_spec) although a device that is not clean would lose its burn.
        type: bool
        default: false
      one_time_use_restart_command:
        description: The words of the command that restarts nova-compute after a change. If empty, that of the packages
          is used under C(openstack_deployment) V(packages), and otherwise nothing is restarted.
        type: list
        elements: str
        default: []
      one_time_use_restart_timeout:
        description: How many seconds nova-compute has to come back and list its devices. With 0, the providers are checked
          once, and the service is not.
        type: int
        default: 180
  enable:
    short_description: Write and check Nova's [pci] settings
    description: The first part of the role.
    options: *options
  reclaim:
    short_description: Scan, clean and release the devices
    description: The second part of the role.
    options: *options
