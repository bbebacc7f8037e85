---
servers:
  - name: db1
    boot: {flavor: m1.pined, image: debian-12}
    volumes:
      - {volume: db1-data, tag: data}
      - {volume: db1-wal, tag: db/wal}
