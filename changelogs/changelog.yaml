---
ancestor: null
releases:
  0.2.0:
    release_date: "2026-12-29"
    changes:
      release_summary: >-
        All that 0.1.0 stored still opens. Upgrade every controller together: 0.1.0 knows neither the flavors' lock nor
        a remembered hold.
      breaking_changes:
        - A present one-time-use device that Placement does not list as such is the error ``never-burned``. End a
          device's one-time use with ``one_time_use_retire``. So is an untagged entry that Nova may read first;
          ``one_time_use_config_files`` states the real order.
        - The role ``one_time_use`` refuses a host whose cloud or region is not that of the first host of its batch.
        - After a restart, ``enable_devices`` waits for nova-compute and its providers.
        - Roles refuse a near miss of a variable that guards against a loss. ``reclaim_devices`` refuses a folder that
          is no site, a site whose holds may have been missed, and a near miss of ``site`` such as ``site_dir``.
        - A site's ``settings.yml`` is read, and is refused if it allows a loss or has an unknown key. Given with ``-e
          @``, it works as before. A ``hold`` key that is given twice is refused.
        - Cleaning profiles refuse ``{{ }}`` and near misses of ``{address}``.
        - Flavor names that differ only in letter case are refused, and those that start with ``rackwright-internal-``
          are reserved.
        - >-
          ``server_devices`` refuses while a cell hides a server, or while the record of a retag is elsewhere.
        - >-
          ``openstack_release`` is read, also from the inventory, and must name a supported release that the cloud does
          not contradict.
        - >-
          ``site`` logs in before its check if it has flavors, templates or node traits, and stops there if it cannot.
        - Nothing is erased or released on a host that has EDPM's ``nova_nvme_cleaner``.
        - >-
          ``flavor_fit_info`` needs the admin role on Nova too, and counts only hosts that Nova knows. Its
          ``limit`` only shortens the lists of hosts, and ``reason`` may also be ``filtered`` or ``refused``.
        - An ``aggregates.yml``, ``host-aggregates.yml`` or ``host_traits.yml`` in a site's folder is now read and applied.
        - A PCI alias must use Nova's letter case, and as JSON text its exact field names, with text values. One that Nova
          refuses in a host's ``nova.conf`` stops ``nova_pci_config``.
        - >-
          ``site`` stops before the aggregates, flavors and servers if the one-time-use step fails on any host, or cannot
          reach it.
        - >-
          ``server_devices`` refuses to retag a volume of a running server if its bus would not let that end, or is not
          known, as for one that a SCSI image got at boot. Stop the server then. It also refuses if the SCSI controller may
          be full, and a swap that a stopped guest with a config drive would miss.
        - A login stops if an endpoint override or ``OS_REGION_NAME`` would lead past the chosen region.
        - >-
          ``metadata_flows`` returns other ARP and neighbour flows, and diverts IPv6 from any source address of the port.
        - A document in which no flavor is recognised is an error, and so is a CSV file with only a header.
        - >-
          ``region_name`` is read by every playbook that takes ``cloud``, also from the inventory.
        - >-
          ``export`` writes projects by name, so it differs from an earlier export of a private flavor.
        - An AWX project needs the new ``explain.yml`` and ``restore.yml`` from ``playbooks/awx/project`` before
          ``awx.configure`` runs again.
        - In an AWX workflow, ``site`` refuses to apply with no previewed revision, unless
          ``rackwright_require_preview`` is false.
      minor_changes:
        - >-
          ``settings.yml`` in a site holds the playbooks' variables, and ``export`` adds ``flavors_allow`` to it.
        - Every playbook for hosts honours ``site``, and so do ``deploy_plans`` and their AWX jobs.
        - >-
          ``reclaim_devices`` scans once for all hosts, a host file is read once for a play, and the tasks of a run
          share their logins. A hold that the first host has now counts for every host of its batch.
        - >-
          ``metadata_datapath`` names all unusable options at once. Stored settings that lack a newer option take its
          default.
        - >-
          A list may be text with commas or lines, as in ``allow: "a:*, b:*"``.
        - >-
          ``flavors`` keeps its lock and its open records in the cloud (format 2), so any later run finishes a killed
          one. In AWX, only retags still need a volume.
        - >-
          ``one_time_use_keep_holds`` and ``one_time_use_end_holds``. The end of a hold is reported.
        - >-
          ``nvme_erase`` handles drives with one namespace ID, unreadable blocks, NVMe 1.0, nvme-cli 2.5 and, with
          ``single_port``, dual-port drives. It records capacity that no namespace can hold.
        - >-
          ``Retry-After`` is obeyed, logins are retried, and a pattern that is too slow to match gives a finding.
        - AWX's guards and ``job_artifacts`` read the ``tower_`` variables first, and pass over leftover ``awx_`` ones.
        - The job templates ``check`` and ``audit`` ask for the release.
        - Reports name the cloud, its region and its release. ``report_prometheus`` writes a file for node_exporter.
        - haproxy 2.4 is supported.
        - >-
          With ``validation: off``, and in a restore, an extra spec that the release lacks is written with a warning.
        - >-
          ``audit_fail_on_drift`` makes drift an error in every report, and also whatever could not be compared.
        - The AWX surveys ask for ``region_name``, ``flavors_exact``, ``audit_fail_on_drift`` and ``export_ids``.
        - Flavors are read from openstack-helm values, Heat templates and the client's tables, and ``image_properties``
          from ``openstack image show``. A flavor's ``project`` is read.
        - >-
          ``definitions: [{include: scs}]`` adds the SCS keys, and SCS names are checked against their flavors.
        - A JSON Schema for each file of a site, the pre-commit hook ``check-site``, and examples for GitHub and GitLab.
        - The package passes galaxy-importer and validate-modules.
        - Long tasks show their progress, and every playbook ends with a line that counts its changes.
        - Flavor checks report what only libvirt or QEMU refuses.
        - >-
          ``nova_pci_config`` refuses ``live_migratable`` before libvirt 10.0 and QEMU 8.2.2. When nova-compute does not
          come back, ``enable_devices`` restores the file with the new module ``nova_pci_undo``, and fails with Nova's cause.
        - The datapath's ``metrics_file`` is a text file for node_exporter. There are example alerts.
        - Templates, node traits, host traits and servers may stand among a role's other variables.
        - Reports name a finding's file from the working directory.
        - The manual has a tutorial and a glossary. ``make demo-node`` shows the host roles on a real compute node.
        - Retag records and the guest's stored document have version 2. Version 1 is still read.
        - A playbook that stops before its report writes the cause into the report files, in place of an earlier run's.
      major_changes:
        - The report of ``site`` has ``changes``, which lists what the run changed or would change, losses first. It also
          says what failed and what was not reached. An AWX job gets the same as artifacts.
        - Every check knows the OpenStack releases 2024.1 to 2026.2. ``openstack_release`` or ``release`` states one, and
          on a live cloud it is worked out. What the release lacks is the error ``not-in-release``, before any write.
          ``check`` or ``audit`` with the next release is an upgrade check.
        - >-
          ``openstack_deployment`` gives the paths, commands and sockets of packages, Kolla-Ansible, OpenStack-Ansible
          and EDPM. Where the tool owns ``nova.conf``, its override is written on the controller.
        - ansible-core 2.16 is supported.
        - >-
          ``flavor_fit_info`` applies the scheduler's filters, NUMA and PCI included, and returns ``capacity`` and
          ``unchecked``. The playbook ``explain``, the module ``compute_host_info`` and the filter ``numa_fit`` are new.
        - The modules and site files ``aggregates`` and ``host_traits`` are new. ``site`` warns before its first write
          if a flavor would have no host.
        - >-
          ``flavors`` returns the extra specs and access that an entry does not state as ``unmanaged``, and ``audit``
          reports them as drift. ``exact`` (``flavors_exact``) removes them, after a backup.
        - The playbook ``restore`` and the module ``flavor_restore`` list the backups of flavors, and bring flavors back.
        - One site serves several regions, with ``site_regions`` and overrides in ``regions/NAME``. ``export_ids=false``
          writes a site that applies to a second cloud.
      bugfixes:
        - The datapath steps aside for Neutron's ``metadata_path``, and never deletes its bridge. OVN, and a program on
          port 80, are refused before any write.
        - A request that the datapath does not divert reaches the old path on an on-link route too.
        - An attached or moved port is served after a soft reboot. An ordinary boot logs no warning, and a trunk's
          subport is named as such.
        - >-
          ``server_devices`` names a half-detached device, mends it first in the next run, and reports what a failed run did.
          It keeps a record for as long as Nova is at work on the detach.
        - >-
          ``guest_device_roles`` gives no name from a document that is older than the device's unplug, also after a
          reboot, and names NICs that udev renames.
        - >-
          ``device_metadata_info`` warns on a domain of Nova, and ``config_drive`` does not empty Nova's list unasked.
        - >-
          ``audit`` took a standalone Ironic that was given by ``auth.endpoint`` for Nova.
        - A pending backup of a flavor could be applied to another region that has the same URL.
        - >-
          ``awx.configure`` works against AWX, with ``awx.awx``, and checks names and playbooks before it writes.
        - A vTPM flavor gets no false ``no-host`` before 2026.1, and ``hw:cpu_max_*`` is written where Nova's validator
          refuses it.
        - On early patch releases of ansible-core, a site's secrets stay hidden and a host's results stay text.
        - The reconciler ends at every stop signal.
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: >-
        The first release: flavors and their extra specs, Glance metadefs, deploy templates and node traits,
        one-time-use devices, device role tags, the metadata datapath, whole sites with reports, and AWX job templates.
        Every stored format has version 1: flavor backups, device records and their history, the tags in a libvirt
        domain, retag records, a guest's stored document, the datapath's OVSDB keys and settings, and the JSON report.
