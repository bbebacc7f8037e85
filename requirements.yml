---
# Only the playbook awx.configure needs a collection. For AAP, install ansible.controller and infra.aap_configuration instead.
collections:
  - name: awx.awx
    version: ">=24.6.1,<25.0.0"  # later code has other options for the login
