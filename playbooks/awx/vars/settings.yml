---
# Override these with -e. The names are those of things that your AWX already has.
rackwright_organization: Default
rackwright_project: OpenStack site
rackwright_inventory: OpenStack hosts
rackwright_execution_environment: rackwright.openstack

# awx for the modules of awx.awx, or aap for the roles of infra.aap_configuration. If blank, what is installed decides.
rackwright_controller: ""

# A blank one is left out. The last two are of the types that the first run creates.
rackwright_openstack_credential: OpenStack admin
rackwright_host_credential: OpenStack hosts
rackwright_guest_credential: ""
rackwright_ironic_credential: ""
rackwright_metadata_credential: ""

# Groups of the inventory. If blank: compute, hypervisors and guests.
rackwright_compute_group: ""
rackwright_hypervisor_group: ""
rackwright_guest_group: ""

# The site folder, from the top of the project.
rackwright_site: site
# A folder that is mounted into every job and outlasts it. Without one, no survey offers to unplug a server's devices.
rackwright_volume: ""

rackwright_reclaim_minutes: 15
rackwright_reclaim_erases: false
