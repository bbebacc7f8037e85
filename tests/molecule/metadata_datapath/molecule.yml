---
# The host is a sealed namespace with real Open vSwitch, haproxy and guests: see tests/support/compute_host.py.
dependency:
  name: galaxy
  enabled: false
prerun: false
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/tests/collections
  executor:
    args:
      ansible_playbook:
        - --inventory=${SEALED_INVENTORY}
scenario:
  test_sequence: [check, converge, idempotence, verify]
