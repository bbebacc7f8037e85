---
# Nova's API stores every one of these without complaint.
flavors:
  - name: m1.pinned
    vcpus: 4
    ram: 8192
    disk: 20
    extra_specs:
      hw_cpu_policy: dedicated

  - name: m1.rt
    vcpus: 4
    ram: 8192
    disk: 20
    extra_specs:
      hw:cpu_thread_policy: require

  - name: m1.numa
    vcpus: 6
    ram: 8192
    disk: 20
    extra_specs:
      hw:numa_nodes: 4
      hw:mem_page_size: 1G

  - name: bm.gold
    vcpus: 32
    ram: 131072
    disk: 400
    extra_specs:
      resource:CUSTOM_BAREMETAL_GOLD: 1

  - name: m1.windows
    vcpus: 8
    ram: 16384
    disk: 80
    extra_specs:
      hw:cpu_sockets: 2
      hw:cpu_cores: 2
      hw:cpu_threads: 1

  # Each of the rest is sound alone, and does not go with another file.
  - name: bm.silver
    vcpus: 16
    ram: 65536
    disk: 400
    extra_specs:
      resources:CUSTOM_BAREMETAL_SILVER: 1
      resources:VCPU: 0
      resources:MEMORY_MB: 0
      resources:DISK_GB: 0
      trait:CUSTOM_RAID_MIROR: required

  - name: io.fast
    vcpus: 8
    ram: 16384
    disk: 20
    extra_specs:
      pci_passthrough:alias: "nmve:1"

  - name: gpu.small
    vcpus: 8
    ram: 32768
    disk: 40
    extra_specs:
      pci_passthrough:alias: "a100:1"
