---
servers:
  - name: db1
    boot: {flavor: plain, image: debian, key_name: ops, config_drive: true, user_data: text, metadata: {team: db}}
    volumes: [{volume: data, tag: data, delete_on_termination: false, root: false, state: present}]
    ports: [{port: uplink, tag: wan, state: present}, {network: management, tag: mgmt}]
