---
profiles:
  throttled:
    quota:disk_total_iops_sec: 1000
    hw_rng:allowed: true
  pinned:
    hw:cpu_policy: dedicated
    hw:mem_page_size: 1GB

flavors:
  - name: general.small
    description: Shared CPUs, for most work
    vcpus: 2
    ram: 4096
    disk: 20
    profiles: [throttled]

  - name: compute.numa
    description: Pinned CPUs on two NUMA nodes
    vcpus: 8
    ram: 16384
    disk: 40
    profiles: [throttled, pinned]
    extra_specs:
      hw:numa_nodes: 2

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
