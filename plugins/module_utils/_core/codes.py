"""Every finding code. Operators silence findings by these names, so a name never changes."""

from __future__ import annotations

from enum import Enum

ERROR = "error"
WARNING = "warning"
# An error that leaves nothing sensible to write: a module that writes reports it even when it is silenced.
BLOCKER = "blocker"


class Code(Enum):
    # Any list that an operator writes
    INVALID_FIELD = BLOCKER, "A field is missing, has the wrong type, or holds what the API refuses."
    MISTYPED_FIELD = ERROR, "A field is unknown, and close to a known one."
    UNKNOWN_FIELD = WARNING, "A field or its value is unknown, and is not used."
    DUPLICATE_KEY = ERROR, "A key is given twice in one mapping. If this is silenced, the last value counts."
    DUPLICATE_NAME = BLOCKER, "Two entries have the same name or ID. For flavors, letter case makes no difference."
    ALTERED_VALUE = WARNING, "YAML reads an unquoted value as something else."
    MISTYPED_VARIABLE = ERROR, "A variable is close to one that guards against a loss, and its role does not read it."
    INCOMPLETE_LISTING = WARNING, "A listing may lack something: the token sees only a part, or it is empty."

    # OpenStack's releases
    NOT_IN_RELEASE = ERROR, "The release lacks the key, value, trait, tag, step or argument that another one has."
    WRONG_RELEASE = BLOCKER, "The cloud is not of the stated release. In an audit before an upgrade, a warning."
    UNKNOWN_RELEASE = BLOCKER, "The cloud could not be asked. If it is older or newer than the checks know, a warning."

    # Flavor catalogs and single extra specs
    UNKNOWN_PROFILE = BLOCKER, "A flavor names a profile that is not defined."
    SIMILAR_NAME = WARNING, "Two flavor names differ only in letter case, which Nova on MySQL takes for one name."
    SCS_NAME = WARNING, "An SCS name is malformed, or does not agree with the flavor's sizes or types."
    UNKNOWN_KEY = ERROR, "The extra spec is not in the registry. In permissive mode this is a warning."
    INVALID_VALUE = ERROR, "The value breaks the rule of its extra spec."
    DEPRECATED_KEY = WARNING, "The extra spec has been replaced."
    MISSING_DEPENDENCY = WARNING, "The extra spec does nothing without another one."
    BROKEN_VALIDATOR = WARNING, "A validator entry point could not be loaded, so its keys count as unknown."

    # Will it boot?
    CPU_POLICY = ERROR, "A thread, emulator or realtime setting does not go with the CPU policy."
    CPU_MASK = ERROR, "A realtime or dedicated mask is malformed, or does not fit the vCPUs."
    CPU_RESOURCES = ERROR, "A VCPU or PCPU request contradicts the CPU policy or the number of vCPUs."
    CPU_TOPOLOGY = ERROR, "No layout of sockets, cores and threads is within the limits."
    NUMA_SPLIT = ERROR, "The vCPUs or the RAM do not split over the NUMA nodes."
    PAGE_SIZE = ERROR, "Nova cannot read the page size."
    PAGE_FIT = ERROR, "The RAM of a NUMA node is not a whole number of pages."
    LOCKED_MEMORY = ERROR, "Memory is locked, and no page size is set."
    TPM_MODEL = ERROR, "The TPM model does not go with the TPM version."
    PCI_ALIAS = ERROR, "Nova cannot split the list of PCI aliases."
    REQUEST_GROUP = ERROR, "Placement would refuse the query that Nova builds from the flavor."
    IMAGE_CONFLICT = ERROR, "The flavor cannot boot an image with the given properties."
    IMAGE_NEEDED = WARNING, "The flavor boots only images that have certain properties."
    VOLUME_NEEDED = WARNING, "The flavor has no root disk, so by default only an admin can boot it without a volume."
    NO_EFFECT = WARNING, "Nova or a chart ignores the setting, an override misses, or a device cannot be retired yet."
    TOPOLOGY_IGNORED = WARNING, "The guest gets other sockets, cores or threads than the flavor asks for."
    MISLEADING_VALUE = WARNING, "Nova takes the value, but it probably means something else than was intended."
    SUSPECT_GROUP = WARNING, "A stray letter after trait or resources is read as a request group."
    DRIVER_REFUSES = WARNING, "Nova schedules the flavor, but hosts refuse it by their driver, QEMU or architecture."
    LIBVIRT_REFUSES = ERROR, "Only libvirt hosts can take the flavor, and each of them refuses it."

    # Flavors against a live cloud
    INCOMPLETE_FLAVOR = BLOCKER, "A new flavor lacks vcpus or ram, or may be one whose backup is pending."
    NEEDS_REPLACE = BLOCKER, "The flavor has to be deleted and created again, or overwritten, and replace is off."
    ID_TAKEN = BLOCKER, "Another flavor has the stated ID."
    UNKNOWN_PROJECT = BLOCKER, "No project, or more than one, answers to an entry of access."
    STALE_ACCESS = WARNING, "A deleted project drops out of the access list of a replaced or restored flavor."
    NO_PROJECT = WARNING, "exact takes a private flavor from its last project, so that only admins can boot it."
    ONLY_A_NAME = WARNING, "An entry states nothing but its name, so exact leaves the flavor as it is."
    FLAVOR_IN_USE = WARNING, "Servers were built from a flavor that is replaced or deleted, or not all could be seen."
    REPLACEMENT_RESUMED = WARNING, "A flavor's replacement or creation is open, or a late request has hit it."
    NO_HOST = WARNING, "No host can take the flavor now, or a site's settings reach no host of the inventory."

    # Host aggregates and the traits of hosts
    UNKNOWN_HOST = BLOCKER, "No compute host, or more than one, has the name. Or it is a node of Ironic."
    ZONE_CONFLICT = BLOCKER, "A host would be in two availability zones, or an aggregate would lose its zone."
    ZONE_IN_USE = BLOCKER, "A host that has servers would change its availability zone."
    HELD_AGGREGATE = BLOCKER, "A host would leave an aggregate that keeps its one-time-use devices on hold."
    ISOLATION_LIFTED = WARNING, "A host is no longer kept for certain projects, flavors or traits."
    HOST_FENCED = WARNING, "An earlier run stopped while it moved the host, which is kept isolated until that is done."
    FOREIGN_AGGREGATE = WARNING, "Blazar moves the hosts of this aggregate."
    UNMATCHED_SPEC = WARNING, "A flavor asks for metadata that no aggregate of the site has."
    UNREAD_SPEC = WARNING, "The extra spec chooses a host only through a filter that the scheduler does not run."

    # Deploy templates
    INVALID_TRAIT = BLOCKER, "The name is neither a standard trait nor a CUSTOM_ one."
    INCOMPLETE_TEMPLATE = BLOCKER, "A template that does not exist yet lacks its name or its steps."
    REPEATED_STEP = BLOCKER, "A template has one step twice."
    CORE_STEP = ERROR, "A template gives deploy.deploy a priority other than 0."
    MISSING_ARGUMENT = ERROR, "A step lacks a required argument."
    UNEXPECTED_ARGUMENT = ERROR, "A step has an argument that it does not take."
    INVALID_ARGUMENT = ERROR, "A RAID configuration, or a list of BIOS or firmware settings, breaks Ironic's rules."
    IMAGE_DESTROYED = ERROR, "RAID is set up, or disks are erased, after the image is written. In a plan, a warning."
    SUSPECT_ARGUMENT = WARNING, "A RAID level has too few disks, or a BIOS setting is given twice."
    UNKNOWN_STEP = WARNING, "The step is not a known one. The ramdisk or a driver may still add it."
    DROPPED_STEP = WARNING, "Ironic leaves power, hold and wait steps of a template out of the deploy."
    DISABLED_STEP = WARNING, "The step has priority 0, and does not run."
    STEP_ORDER = WARNING, "The step cannot do its work at this priority, or its place is left to chance."

    # Deploy templates, flavors and nodes together
    UNSUPPORTED_STEP = ERROR, "The node's interface does not have the step."
    STEP_COLLISION = ERROR, "Two templates that are asked for together have the same step."
    MISSING_TRAIT = ERROR, "The node lacks a trait that is asked for."
    NO_NODE = WARNING, "No node matches a bare metal flavor, or a choice of nodes."
    VIRTUAL_RESOURCES = WARNING, "A flavor that seems to be for bare metal still asks for vCPUs, RAM or disk."
    UNUSED_TEMPLATE = WARNING, "No node has the template's trait."
    TEMPLATE_IN_USE = BLOCKER, "A node or flavor may name a template that is to go. With force this is a warning."
    NAME_TAKEN = BLOCKER, "The stated name and UUID belong to different templates."
    MASKED_SECRET = BLOCKER, "What has to be written holds the mask of a secret, and not the secret."
    UNKNOWN_NODE = BLOCKER, "No node has the stated name or UUID."
    TOO_MANY_TRAITS = BLOCKER, "A node would have more than 50 traits."

    # Nova's [pci] settings
    INVALID_DEVICE_SPEC = BLOCKER, "Nova would refuse the device_spec entry, and its compute service would not start."
    INVALID_ALIAS = ERROR, "Nova refuses a PCI alias of a nova.conf, and with it all the others."
    SUSPECT_ALIAS = WARNING, "A PCI alias of a nova.conf is ignored by Nova, may be mistyped, or could not be checked."
    MISTYPED_TAG = ERROR, "A tag of a device_spec entry is close to a known one. Nova would take it and not use it."
    NEVER_BURNED = ERROR, "The device is marked or recorded as one-time-use, but Nova would not reserve it."
    SUSPECT_DEVICE_SPEC = WARNING, "Nova takes the entry, but it probably does something else than was intended."
    NOT_DEPLOYED = ERROR, "A deployment tool owns Nova's files, and has not yet put the entries on the host."
    PASSING_EDIT = WARNING, "The host belongs to a deployment tool, whose next deploy undoes an edit of nova.conf."
    SERVICE_DOWN = ERROR, "nova-compute has not come back. If no start is known to have failed, this is a warning."
    BURN_LOST = BLOCKER, "The change lets a device that is not clean lose its burn. With force this is a warning."

    # One-time-use devices in Placement
    UNREADABLE_DEVICE = WARNING, "A provider with the one-time-use trait cannot be read as one device."
    EXPOSED_DEVICE = WARNING, "A device is in use and not reserved, so its next user would get it uncleaned."
    UNMATCHED_HOLD = ERROR, "An entry of the hold matches no device, so the device that was meant is not held."
    DEVICE_HELD = WARNING, "The device is on hold, and is neither erased nor released."
    HOLD_ENDED = WARNING, "The device was on hold, and may now be erased."
    DEVICE_RETIRED = WARNING, "The host no longer guards the device as a one-time-use one."
    UNKNOWN_INVENTORY = BLOCKER, "No provider has the stated name or UUID, or it lacks the resource class."
    RELEASE_REFUSED = BLOCKER, "The device is in use, or the scanned generation is not stated."
    STALE_GENERATION = BLOCKER, "The provider has changed since the scan. With conflicts: warn this is a warning."
    WRITE_FAILED = BLOCKER, "Placement did not take the write."

    # Cleaning a device
    UNVERIFIED_PROFILE = BLOCKER, "A cleaning profile has no step that proves its result."
    NO_PROFILE = WARNING, "No cleaning profile is for the device, so it is not touched."
    ERASE_OFF = WARNING, "The device waits for its cleaning, and erase is off."
    DEVICE_MISSING = BLOCKER, "The device is not on this host, or its PCI ID cannot be read."
    DEVICE_BUSY = BLOCKER, "The device is mounted, held by another driver stack, or assigned to a domain."
    RIVAL_CLEANER = BLOCKER, "Another cleaner is installed on the host. While no device is due, this is a warning."
    DEVICE_LOCKED = WARNING, "Another run is at work on the device."
    OUTDATED_SURVEY = WARNING, "The host has a newer record of the device than the scan, so it is not erased."
    CLEANING_FAILED = BLOCKER, "A step failed, or its result could not be proved. The device stays reserved."
    DEVICE_WORN = WARNING, "The device is past its wear or health limit, or shows no health. It stays out of the pool."
    UNPROVEN_DEVICE = WARNING, "A device is in the pool, and the host's record does not show it clean."
    BAD_RECORD = BLOCKER, "The host's record of the device cannot be read or written."

    # Device role tags and their document
    INVALID_TAG = BLOCKER, "A tag is empty, has more than 60 characters, or holds a comma or a slash."
    REPEATED_TAG = BLOCKER, "Two devices of one type have the same tag. Among unlisted devices this is a warning."
    UNMATCHED_TAG = BLOCKER, "A tag names no device of the domain, or more than one."
    INVALID_DEVICE = ERROR, "An entry of a device metadata document breaks the schema."
    UNMATCHABLE_DEVICE = WARNING, "A guest may not find the device for sure: its serial or MAC is missing or shared."
    STALE_TAG = WARNING, "A stored tag names a device that the domain no longer has."
    UNKNOWN_DOMAIN = BLOCKER, "No libvirt domain has the stated name or UUID."
    NOVA_DOMAIN = BLOCKER, "Nova owns the domain, and keeps its tags elsewhere. With force, or for a read, a warning."
    EMPTIED_DRIVE = ERROR, "An empty list of devices would replace the one that Nova has written to a config drive."
    UNREADABLE_DOMAIN = BLOCKER, "The XML of a domain, or what is stored in it, cannot be read."

    # Tagged devices of a server
    UNKNOWN_RESOURCE = BLOCKER, "Nothing in the cloud, or several things, have the name. For a mere choice, a warning."
    NOT_ATTACHABLE = BLOCKER, "The state of the server or device forbids the change. Without one, a warning."
    NEEDS_DETACH = BLOCKER, "The change needs the device detached, and that is not allowed."
    WOULD_BE_LOST = BLOCKER, "A detach would lose the device, or the record of an earlier detach is elsewhere."
    RETAG_RESUMED = WARNING, "An earlier run stopped between a detach and its attach."
    HALF_DETACHED = WARNING, "Nova lists the device as attached, but a failed detach has left it cut off or unsaved."
    UNKNOWN_BUS = ERROR, "No API shows whether the volume is on a bus that a running server can unplug and plug again."
    SCSI_FULL = ERROR, "The server's SCSI controller may have no place left to which a retagged volume could return."
    BUS_CHANGES = WARNING, "The volume returns from its retag on another bus, for which the guest needs a driver."
    UNSEEN_RETAG = ERROR, "A tag moves while the guest is off and cannot notice. Without a config drive, a warning."
    OUTDATED_DRIVE = WARNING, "The server has a config drive, which Nova does not rewrite when a device is attached."

    # Roles in a guest
    UNRESOLVED_DEVICE = WARNING, "No device of the guest is surely the tagged one, so the role gets no name."
    SOURCE_FAILED = WARNING, "A source of the document gave no answer, so another, or the stored one, was used."
    NAME_PENDING = WARNING, "A NIC cannot get the name of its role now."

    # Metadata datapath
    AMBIGUOUS_PORT = BLOCKER, "Two ports share what tells their requests apart, so neither is served."
    UNSURE_IDENTITY = WARNING, "The sources do not agree on whose port this is, or do not know. It is not diverted."
    PORT_NOT_READY = WARNING, "The port lacks a binding, a fixed IP, its plug or a working VLAN. It is not diverted."
    TRUNK_SUBPORT = WARNING, "The port is a subport of a trunk, for which the host knows no owner. It is not diverted."
    RIVAL_DATAPATH = BLOCKER, "The host belongs to OVN, or has Neutron's own metadata datapath. Ours steps aside."
    PORT_IN_USE = ERROR, "Another program listens on TCP port 80 of all the host's addresses, or of the gateway."
    RANGE_FULL = BLOCKER, "The provider range has no address left for the port."
    FLOW_CLASH = BLOCKER, "A foreign flow has the match and priority of one of ours, and is left in place."
    DATAPATH_DRIFT = ERROR, "A part of the datapath is missing, or is not as its settings say."
    NOVA_REFUSES = ERROR, "Nova's metadata service cannot be reached, or does not accept the signed request."
    NO_RECONCILER = WARNING, "The divert flows are on a lease, and no reconciler runs to renew it."
    WEAK_SETTING = WARNING, "A setting of the proxy works, but gives up a protection."

    # A whole site
    MISTYPED_FILE = ERROR, "A file of the site has a name that is close to a known one, and is not read."
    UNKNOWN_FILE = WARNING, "A file of the site has an unknown name, and is not read."
    UNREADABLE_FILE = BLOCKER, "A file of the site cannot be parsed, or is past a limit."
    UNKNOWN_ALIAS = ERROR, "A flavor asks for a PCI alias that the site does not define."
    UNMATCHED_ALIAS = (
        ERROR,
        "No device_spec entry of the site offers the devices of a PCI alias that a flavor asks for.",
    )
    UNPROVIDED_TRAIT = WARNING, "A flavor requires a trait that no node or host of the site has."
    ID_KEPT = WARNING, "An export without IDs has to name a project by its ID."
    DRIFT = WARNING, "The cloud differs from the site. With audit_fail_on_drift this is an error."
    NOT_AUDITED = WARNING, "A service or a host could not be read, so its part is missing from the report."

    def __init__(self, level: str, meaning: str) -> None:
        self.severity = WARNING if level == WARNING else ERROR
        self.blocks_writes = level == BLOCKER
        self.meaning = meaning
        self.label = self.name.lower().replace("_", "-")
