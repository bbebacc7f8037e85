---
assignments:
  - {aggregate: rack1, traits: [CUSTOM_SSD], state: present}
  - {hosts: [compute1], traits: [CUSTOM_RACK1]}
