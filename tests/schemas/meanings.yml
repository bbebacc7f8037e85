---
# What an editor shows for each field. Options of modules, variables of roles and extra specs have their own texts.
headings:
  aggregates: The host aggregates, as a list or by name.
  templates: The deploy templates, as a list or by name.
  assignments: Which traits go where. A later entry is laid over an earlier one.
  servers: The servers, each with its tagged volumes and ports.
  hosts: Settings for some hosts only. Each key is a host of the inventory, a group or a shell pattern.
  step: The kind of cleaning step.
catalog:
  flavors: The flavors, as a list or by name.
  profiles: Named sets of extra specs, which flavors share.
  mandatory: The mandatory flavors of an SCS catalog.
  recommended: The recommended flavors of an SCS catalog.
  reference: The defaults of an SCS catalog, each with field and default.
flavor:
  name: The flavor's name.
  id: The flavor's ID. Nova chooses one if it is left out.
  vcpus: The number of virtual CPUs.
  ram: Memory, in MiB.
  disk: The root disk, in GiB.
  ephemeral: A second local disk, in GiB.
  swap: Swap, in MiB.
  rxtx_factor: A factor for network bandwidth, above 0.
  is_public: Whether every project may use the flavor.
  visibility: Another way to state is_public.
  description: One line for users.
  extra_specs: The extra specs, such as hw:cpu_policy. They win over those of the profiles.
  profiles: The profiles whose extra specs the flavor gets. A later one wins.
  access: The projects that may use the flavor, by name or ID. This makes it private.
  state: absent deletes the flavor.
aggregate:
  name: The aggregate's name.
  availability_zone: The availability zone of its hosts.
  hosts: Its compute hosts, by name or shell pattern.
  metadata: Its keys and values, which the scheduler's filters read.
  purge_hosts: Whether hosts that are not listed leave the aggregate. They do by default.
  state: absent deletes the aggregate.
template:
  name: The trait that selects the template, such as CUSTOM_RAID1.
  uuid: The template's UUID. Ironic chooses one if it is left out.
  steps: The deploy steps.
  steps_src: A file with the steps, from the folder of this file.
  extra: Your own keys and values, which Ironic stores.
  renamed_from: The former name of the template.
  state: absent deletes the template.
  description: Ironic does not keep this. Put it under extra.
deploy_step:
  interface: The driver interface that has the step.
  step: The step's name, such as apply_configuration.
  priority: Higher numbers run first, and 0 turns the step off.
  args: The step's arguments, or {} for none.
node_traits:
  nodes: Bare metal nodes, by name, UUID or shell pattern.
  resource_class: Only the nodes of this resource class.
  conductor_group: Only the nodes of this conductor group.
  traits: The traits.
  state: present adds the traits, absent removes them, and exact removes all others too.
host_traits:
  hosts: Compute hosts, by name or shell pattern.
  aggregate: Only the hosts of this aggregate.
  traits: The custom traits, each starting with CUSTOM_.
  state: present adds the traits, absent removes them, and exact removes other custom traits too.
server:
  name: The server's name or ID.
  volumes: Its volumes, each with a tag.
  ports: Its ports, each with a tag.
  boot: How to boot the server if it is missing.
volume:
  volume: The volume's name or ID.
  tag: The role by which the guest finds the disk.
  state: absent detaches the volume, if the run allows it.
  delete_on_termination: Whether the volume is deleted with the server.
  root: Whether the server boots from this volume.
port:
  port: The port's name or ID.
  network: In place of port, a network on which to make one.
  tag: The role by which the guest finds the NIC.
  state: absent detaches the port, if the run allows it.
boot:
  flavor: The flavor's name or ID.
  image: The image's name or ID, unless a volume is the root.
  key_name: The name of a key pair.
  availability_zone: Where to boot the server.
  config_drive: Whether the server gets a config drive.
  user_data: The user data, as plain text.
  metadata: The server's keys and values.
one_time_use:
  device_spec: All entries of the host's [pci]device_spec, as mappings or JSON text.
  profiles: The cleaning profiles. A device gets the first that matches it.
  aliases: The values of [pci]alias, as mappings or JSON text. They are checked, and never written.
  hold: Devices that are neither erased nor released.
  hold_aggregates: The UUIDs of Placement aggregates whose devices are held.
  keep_holds: Whether the hosts remember a hold until a run ends it.
device_spec:
  vendor_id: Four hexadecimal digits, as lspci -nn shows them, in quotes.
  product_id: Four hexadecimal digits, as lspci -nn shows them, in quotes.
  address: A PCI address in quotes, with * for any value, or a mapping of regular expressions for its parts.
  devname: The name of a network interface. It can change at a reboot, so prefer address.
  one_time_use: Whether Nova keeps the device reserved after each use, until it is cleaned.
  resource_class: The device's resource class in Placement.
  traits: The device's traits in Placement, as one text with commas.
  physical_network: The Neutron network of an SR-IOV NIC. It keeps the device out of Placement.
  managed: Whether libvirt binds the device to vfio-pci.
  live_migratable: Whether a running server can move with the device.
  remote_managed: Whether the virtual function belongs to a SmartNIC.
  trusted: Whether the virtual function is trusted, as "true" or "false".
alias:
  name: The name that flavors use in pci_passthrough:alias.
  vendor_id: Four hexadecimal digits, in quotes.
  product_id: Four hexadecimal digits, in quotes.
  resource_class: The resource class of the devices in Placement.
  traits: Traits that the devices must have, with commas between them.
  live_migratable: Whether the devices must allow a live migration.
  device_type: A plain device, a physical function or a virtual function.
  numa_policy: How near to the server's CPUs the device must be.
  capability_type: Always pci.
profile:
  name: The profile's name, for reports.
  resource_class: The resource classes of the devices that it cleans.
  pci_id: The devices that it cleans, each as vendor:product.
  steps: The steps, in order. One must prove that the data is gone.
  description: A note for people.
nvme_erase:
  step: Erases an NVMe drive, and reads it back.
  minimum: The weakest level of erasure that will do.
  method: One method, in place of the best that the drive has.
  read_back: How much of the drive is read after the erasure.
  block_size: The block size that the drive is left with, in bytes.
  keep_layout: Whether the drive keeps its namespaces as they are.
  single_port: States that no other host is connected to the drive.
  timeout: The limit, in seconds.
nvme_health:
  step: Keeps a worn NVMe drive out of the pool.
  max_percent_used: The most of its rated life that the drive may have used.
  min_available_spare: The least spare capacity that it must have, in percent.
  max_media_errors: The most media errors that it may have had.
  ignore_warnings: Critical warnings that do not count.
pci_reset:
  step: Resets the PCI device.
command:
  step: Runs a program. With verify, its success proves that the data is gone.
  argv: The program and its arguments, one an item. No shell reads them.
  timeout: The limit, in seconds.
  driver: A kernel driver to bind the device to first.
metadata_datapath:
  source: Where the ports come from.
  reconciler: Whether a service on the host follows guests as they come and go.
datapath_port:
  id: The port's ID in Neutron.
  instance_id: The ID of its server.
  project_id: The ID of the server's project.
  mac: The port's MAC, in quotes.
  ip: The port's fixed address.
  vlan: The port's local VLAN on the integration bridge. The host works it out.
  ofport: The port's OpenFlow number. The host works it out.
  meta_ip: The address by which the proxy knows the port. The host chooses it.
  meta_mac: The MAC that goes with meta_ip. The host chooses it.
  next_hops: The addresses through which the guest may send its requests.
  network_id: The ID of the port's network.
  host: The host of the port, as Neutron has it.
domain_device_tags:
  domains: The host's libvirt domains and their tags.
  fw_cfg: Whether the domains get the document through fw_cfg.
  config_drives: The path of a config drive, by the name of a domain.
domain:
  name: The domain's name or UUID.
  tags: Its devices, each with its tags.
  state: absent removes all of the domain's tags.
tagged_device:
  target: A disk, by its target, such as vdb.
  serial: A disk, by its serial number.
  mac: A NIC, by its MAC, in quotes.
  host_address: A passed-through device, by its PCI address on the host.
  guest_address: A device, by its PCI address in the guest.
  tags: The roles by which the guest finds the device.
  vlan: The NIC's VLAN, which the guest is told.
  vf_trusted: Whether the NIC is a trusted virtual function, which the guest is told.
settings:
  cloud: The cloud's name in clouds.yaml.
  baremetal_cloud: The name in clouds.yaml of the login for Ironic.
  region_name: The region of the cloud.
  site_regions: The regions that the site is for. The folder regions/NAME holds what differs in one.
  openstack_release: The OpenStack release to check against, by number or name.
  openstack_deployment: What has installed OpenStack on the hosts.
  scheduler: The settings of Nova's scheduler, or the name of its nova.conf.
  scheduler_uri: The libvirt URI by which audit and explain read the hardware of a host.
  scheduler_group: The hosts whose hardware audit and explain read.
  one_time_use_group: The hosts that have one-time-use devices, in place of the group compute.
  metadata_datapath_group: The hosts that serve metadata, in place of the group compute.
  device_tags_group: The hosts whose domains are tagged, in place of the group hypervisors.
  guest_device_roles_group: The guests whose devices are named, in place of the group guests.
  batch_size: How many hosts are worked on at a time, as a number or a percentage.
  site_ignore: Finding codes that the check leaves out.
  report_html: A file for the report as a page.
  report_json: A file for the report as JSON.
  report_junit: A file for the report as JUnit XML.
  report_prometheus: A file for capacity and health, for node_exporter.
  report_limit: How many findings are printed. 0 prints all.
  audit_fail_on_drift: Whether audit fails if the cloud differs from the site.
  restore_force: Lets restore replace a flavor that exists. Only -e can turn it on.
  export_ids: Whether export writes the IDs that the cloud has chosen.
  export_overwrite: Lets export replace the files of a site. Only -e can turn it on.
  rackwright_require_preview: Whether an AWX job applies only a revision that was previewed.
  server_devices_connection: Connection options for server_devices.yml.
  server_devices_ignore: Finding codes that server_devices.yml is applied despite.
  server_devices_wait_timeout: How long to wait for a server or a device, in seconds.
  server_devices_backup_dir: Where a port is recorded before it is made anew.
  server_devices_detach: Lets a run detach a device. Only -e can turn it on.
  server_devices_recreate_ports: Lets a run make a port anew. Only -e can turn it on.
