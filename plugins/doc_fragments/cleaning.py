from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  profiles:
    description:
      - A list of cleaning profiles. The first that matches a device counts, and a device with none is never touched.
      - A profile has C(name), C(steps), and C(resource_class) or C(pci_id), each one value or a list. With both, a
        device must match both. V(nvme) stands for V(CUSTOM_NVME), as in Nova. A PCI ID looks like V(8086:0a54).
      - Steps run in order, and the first failure ends the cleaning. Each is a mapping with C(step) and that step's
        fields, or only the step's name. Every profile needs an V(nvme_erase) or a V(verify) step.
      - V(nvme_erase) erases every namespace by the strongest method that the drive advertises, and reads it back.
        C(minimum) is the weakest kind allowed, one of V(zero) (the default), V(format), V(crypto) and V(sanitize).
        C(method) fixes the method, as V(sanitize_crypto), V(sanitize_block), V(sanitize_overwrite), V(format_crypto),
        V(format_user_data) or V(zero). C(read_back) is V(sample) (the default) or V(full). C(block_size), V(512) or
        V(4096), undoes a tenant's choice. C(timeout) is 21600 seconds by default. Unallocated capacity is erased
        too. The namespaces are replaced only if nothing else reaches it, and never if C(keep_layout) is true. If that
        is false, the capacity is given back in a namespace. C(single_port) states that nobody can use the
        second port of a dual-port drive, which is otherwise refused.
      - V(nvme_health) keeps a drive out of the pool if it gives a critical warning or is past C(max_percent_used)
        (100 by default), C(min_available_spare) or C(max_media_errors). Such a drive is still erased.
        C(ignore_warnings) takes any of V(spare), V(temperature), V(reliability), V(read_only), V(volatile_backup) and
        V(persistent_memory).
      - V(pci_reset) resets the PCI function, which erases no stored data.
      - V(command) runs C(argv), a list of words, without a shell, for at most C(timeout) seconds (600 by default).
        C(driver) names a kernel driver to bind the device to first. C({address}) in a word becomes the PCI address.
        The environment has C(RACKWRIGHT_ADDRESS), C(RACKWRIGHT_PCI_ID), C(RACKWRIGHT_SYSFS), C(RACKWRIGHT_DRIVER),
        C(RACKWRIGHT_CONTROLLER) and C(RACKWRIGHT_PROFILE). Only the program's name and exit status are returned. Its
        output goes to a file on the host that only root can read. A template, or a near miss of C({address}) or of
        one of these variables, is an error.
      - V(verify) is a command whose exit status 0 is your own proof that the device is clean.
      - See docs/cleaning.md.
    type: raw
requirements:
  - nvme-cli, for the NVMe steps
"""
