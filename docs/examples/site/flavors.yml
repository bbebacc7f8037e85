---
profiles:
  throttled:
    quota:disk_total_iops_sec: 1000
    hw_rng:allowed: true
  pinned:
    hw:cpu_policy: dedicated
    hw:mem_page_size: 1GB
  compute_a:
    resources:CUSTOM_COMPUTE_A: 1
    resources:VCPU: 0
    resources:MEMORY_MB: 0
    resources:DISK_GB: 0
    trait:CUSTOM_CLASS_A: required

flavors:
  - name: general.small
    description: Shared CPUs, for most work
    vcpus: 2
    ram: 4096
    disk: 20
    profiles: [throttled]

  - name: compute.numa
    description: Pinned CPUs on two NUMA nodes, and a local NVMe disk
    vcpus: 8
    ram: 16384
    disk: 40
    profiles: [throttled, pinned]
    extra_specs:
      hw:numa_nodes: 2
      pci_passthrough:alias: "nvme:1"

  - name: telco.realtime
    description: Realtime vCPUs, with vCPU 0 left for housekeeping
    vcpus: 4
    ram: 8192
    disk: 20
    access: [admin]
    profiles: [pinned]
    extra_specs:
      hw:cpu_realtime: true
      hw:cpu_realtime_mask: "^0"

  - name: bm.vmx-mirror
    description: A whole machine, with virtualization on and mirrored disks
    vcpus: 32
    ram: 131072
    disk: 400
    profiles: [compute_a]
    extra_specs:
      trait:CUSTOM_BM_CONFIG_BIOS_VMX_ON: required
      trait:CUSTOM_BM_CONFIG_RAID_DISK_MIRROR: required

  - name: bm.novmx-stripe
    description: A whole machine, with virtualization off and striped disks
    vcpus: 32
    ram: 131072
    disk: 800
    profiles: [compute_a]
    extra_specs:
      trait:CUSTOM_BM_CONFIG_BIOS_VMX_OFF: required
      trait:CUSTOM_BM_CONFIG_RAID_DISK_STRIPE: required
