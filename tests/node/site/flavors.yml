---
flavors:
  - name: db.small
    vcpus: 1
    ram: 384
    disk: 1
    extra_specs:
      hw_rng:allowed: true
