---
# The lab's Nova has burned the host's devices. They are simulated: see SimulatedHost in tests/support/devices.py.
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
        - --inventory=${SIMULATED_INVENTORY}
scenario:
  test_sequence: [prepare, check, converge, idempotence, verify]
