---
argument_specs:
  main:
    short_description: Serve metadata from each compute host to its own guests
    description:
      - Run it on the compute hosts. It sets up the datapath, installs and starts the reconciler, and checks that Nova
        accepts a signed request. It installs no package.
      - It returns C(metadata_datapath_health), by host, with C(set_stats).
    author: The rackwright.openstack developers
    options:
      metadata_datapath_state:
        description: V(absent) removes the datapath, the reconciler and its unit.
        type: str
        choices: [present, absent]
        default: present
      metadata_datapath_secret:
        description: Nova's C([neutron] metadata_proxy_shared_secret).
        type: str
        default: ""
        no_log: true
      metadata_datapath_secret_file:
        description: A file on the controller that holds the secret. It is read if C(metadata_datapath_secret) is empty.
        type: str
        default: ""
      metadata_datapath_nova_host:
        description: The address or name of Nova's metadata service. If empty, the module's option counts.
        type: str
        default: ""
      metadata_datapath_options:
        description: Any other options of the module C(metadata_datapath), such as C(provider_cidr) and C(auth_ca_cert).
        type: raw
        default: {}
        no_log: true
      metadata_datapath_ignore:
        description: Finding codes to leave out.
        type: list
        elements: str
        default: []
      metadata_datapath_source:
        description: Where the ports come from. Only with V(host) is a new server served without another run.
        type: str
        choices: [host, neutron, list]
        default: host
      metadata_datapath_ports:
        description: The host's ports, for the source V(list).
        type: list
        elements: raw
        default: []
      metadata_datapath_cloud:
        description: For the source V(neutron), an admin login in the controller's C(clouds.yaml). If empty, C(OS_CLOUD) counts.
        type: str
        default: ""
      metadata_datapath_connection:
        description: Any other connection options, such as C(auth) and C(region_name).
        type: raw
        default: {}
        no_log: true
      metadata_datapath_controller:
        description: The host that calls Neutron.
        type: str
        default: localhost
      metadata_datapath_host:
        description: The host's name in Neutron, if that is neither its host name nor its fully qualified one.
        type: str
        default: ""
      metadata_datapath_dhcp_hops:
        description:
          - For the source V(neutron), answer ARP for the DHCP ports, so that a route through one works while it is down.
          - Run the role again after a DHCP port is deleted, or guests keep getting its MAC.
        type: bool
        default: false
      metadata_datapath_become:
        description: Whether the work on the compute host uses C(become).
        type: bool
        default: true
      metadata_datapath_reconciler:
        description: Install the reconciler. Without it there is no lease, and nothing is repaired between runs.
        type: bool
        default: true
      metadata_datapath_start:
        description: Tell systemd to start and stop the reconciler. If off, the unit is only installed and enabled.
        type: bool
        default: true
      metadata_datapath_lease:
        description: Seconds for which a port stays diverted after the reconciler has last renewed it.
        type: int
        default: 120
      metadata_datapath_state_dir:
        description: The folder for the settings and haproxy's files.
        type: str
        default: /var/lib/rackwright/metadata
      metadata_datapath_program:
        description: Where the reconciler is installed. It runs on the Python that Ansible uses on the host.
        type: str
        default: /usr/local/sbin/metadata-reconciler
      metadata_datapath_unit_dir:
        description: The folder for its systemd unit.
        type: str
        default: /etc/systemd/system
      openstack_deployment:
        description: What has installed OpenStack on the host, as in the module's option C(deployment).
        type: str
