---
# Collections that the playbooks need. Checking and applying need none.
collections: []
