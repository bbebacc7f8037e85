---
aggregates:
  - {name: rack1, availability_zone: east, hosts: [compute1], metadata: {ssd: "true"}, purge_hosts: false, state: present}
