---
dependency:
  name: galaxy
  enabled: false
prerun: false
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/tests/collections
scenario:
  test_sequence: [check, converge, idempotence, verify]
