---
servers:
  - name: db1
    boot: {flavor: db.small, image: guest, config_drive: false}
    ports:
      - {network: management, tag: mgmt}
      - {network: replication, tag: sync}
    volumes:
      - {volume: db1-data, tag: data}
      - {volume: db1-wal, tag: wal}
