---
# The collection names its own Python libraries, and ansible-builder adds them.
version: 3
images:
  base_image:
    name: fedora:43
additional_build_files:
  - src: rackwright-openstack-0.2.0.tar.gz
    dest: packages
dependencies:
  python_interpreter:
    package_system: python3
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - {name: packages/rackwright-openstack-0.2.0.tar.gz, type: file}
  system:
    - openssh-clients
    - sshpass
