---
# This site has every kind of entry. The generator watches the parsers read it, and the tests make slips in it.
profiles:
  pinned: {hw:cpu_policy: dedicated, hw:mem_page_size: 1GB}
flavors:
  - name: pinned
    id: p1
    description: Pinned CPUs
    vcpus: 4
    ram: 4096
    disk: 20
    ephemeral: 10
    swap: 512
    rxtx_factor: 1.0
    is_public: false
    access: [admin]
    profiles: [pinned]
    state: present
    extra_specs:
      hw:numa_nodes: 1
      hw:cpu_thread_policy: prefer
      hw_rng:allowed: true
      quota:disk_read_iops_sec: 100
      trait:HW_CPU_X86_AVX2: required
      pci_passthrough:alias: "nvme:1"
  - {name: plain, vcpus: 1, ram: 512, disk: 1, visibility: public, hw:cpu_policy: shared}
