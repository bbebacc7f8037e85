---
# Vendors name BIOS settings differently: these are Dell's.
templates:
  - name: CUSTOM_BM_CONFIG_BIOS_VMX_ON
    steps:
      - interface: bios
        step: apply_configuration
        priority: 150
        args:
          settings: [{name: ProcVirtualization, value: Enabled}]

  - name: CUSTOM_BM_CONFIG_BIOS_VMX_OFF
    steps:
      - interface: bios
        step: apply_configuration
        priority: 150
        args:
          settings: [{name: ProcVirtualization, value: Disabled}]

  # Priority 90: after the ramdisk has booted (100), and before the image is written (80).
  - name: CUSTOM_BM_CONFIG_RAID_DISK_MIRROR
    steps:
      - interface: raid
        step: apply_configuration
        priority: 90
        args:
          delete_existing: true
          raid_config:
            logical_disks: [{size_gb: MAX, raid_level: "1", is_root_volume: true}]

  - name: CUSTOM_BM_CONFIG_RAID_DISK_STRIPE
    steps:
      - interface: raid
        step: apply_configuration
        priority: 90
        args:
          delete_existing: true
          raid_config:
            logical_disks: [{size_gb: MAX, raid_level: "0", is_root_volume: true}]
