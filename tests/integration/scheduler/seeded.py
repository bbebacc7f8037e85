"""Seeded states of the lab's cloud, and requests that each lean on one step of the scheduler."""

import random
from dataclasses import dataclass, field

from tests.lab.unlike_hosts import HOSTS

ZONES = {"east": ["smt", "legacy"], "west": ["sriov", "arm"]}  # plain is in the default one
PINNED = {"hw:cpu_policy": "dedicated"}
AGGREGATE = "aggregate_instance_extra_specs"
TRAIT = "CUSTOM_LICENSED"
PROJECTS = {"admin": "lab", "tenant": "lab-member"}


@dataclass
class Request:
    name: str
    vcpus: int = 1
    ram: int = 512
    disk: int = 1
    specs: dict = field(default_factory=dict)
    image: dict = field(default_factory=dict)  # its properties
    zone: str | None = None
    project: str = "admin"
    from_volume: bool = False


class Scene:
    """Aggregates, which replace the last scene's, and perhaps a service that is away. The servers stay."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.pick = draw.choice
        self.name = f"s{seed}"
        self.fast = draw.sample(list(HOSTS), 2)
        self.own = draw.sample(list(HOSTS), self.pick([1, 1, 2]))
        self.typed, self.windows, self.licensed, self.ailing = draw.sample(list(HOSTS), 4)
        self.typed_flavors = [f"{self.name}-{number}" for number in range(len(LEANS)) if (number + seed) % 3 == 0]
        self.ailment = [{"forced_down": True}, {"status": "disabled", "disabled_reason": "disk swap"}, {}][seed % 3]
        # Nova's filter reads one key, and its pre-filter any that starts so.
        self.tenant_key = ["filter_tenant_id", "filter_tenant_id2"][seed % 2]

    def set_up(self, cloud):
        cloud.delete_aggregates(keep=ZONES)
        for number, host in enumerate(HOSTS):
            is_licensed = host == self.licensed
            cloud.set_custom_traits(
                host, f"CUSTOM_ON_{host.upper()}", f"CUSTOM_RACK_{number % 2}", *[TRAIT][:is_licensed]
            )
        cloud.add_aggregate("fast", self.fast, disk="ssd,nvme", iops="5000")
        cloud.add_aggregate("slow", [self.pick(list(HOSTS))], disk="hdd", iops="100")
        cloud.add_aggregate("own", self.own, **{self.tenant_key: cloud.project("tenant")})
        cloud.add_aggregate("typed", [self.typed], instance_type=",".join(self.typed_flavors))
        cloud.add_aggregate("windows", [self.windows], os_distro="windows")
        cloud.add_aggregate("licensed", [self.licensed], **{f"trait:{TRAIT}": "required"})
        if self.ailment:
            cloud.set_service(self.ailing, **self.ailment)

    def request(self, number, lean, others):
        """Now and then it leans on one of the others too."""
        request = Request(f"{self.name}-{number}", self.pick([1, 1, 2]), self.pick([512, 1024]))
        lean(self, request)
        if self.random.random() < 0.25:
            self.pick(others)(self, request)
        return request


def _on(request, host):
    request.specs[f"trait:CUSTOM_ON_{host.upper()}"] = "required"


def size(scene, request):
    sizes = [(4, 2048, 5), (3, 6144, 60), (11, 512, 1), (1, 30000, 1), (2, 4096, 150)]
    request.vcpus, request.ram, request.disk = scene.pick(sizes)


def volume(scene, request):
    request.disk, request.from_volume = 2000, scene.random.random() < 0.7


def traits(scene, request):
    wanted = scene.pick(["CUSTOM_RACK_0", "HW_CPU_HYPERTHREADING", "HW_CPU_X86_AVX512F", "COMPUTE_ARCH_AARCH64"])
    request.specs[f"trait:{wanted}"] = scene.pick(["required", "required", "forbidden"])


def service(scene, request):
    _on(request, scene.ailing)


def zone(scene, request):
    request.zone = scene.pick([*ZONES, *ZONES, "nova"])
    if scene.pick([True, False]):
        _on(request, scene.pick(list(HOSTS)))


def tenant(scene, request):
    request.project = scene.pick(list(PROJECTS))
    _on(request, scene.pick(scene.own if request.project == "admin" else list(HOSTS)))


def isolated(scene, request):
    _on(request, scene.licensed)
    scene.pick([{}, request.specs, request.image])[f"trait:{TRAIT}"] = "required"


def aggregate_specs(scene, request):
    values = {
        f"{AGGREGATE}:disk": ["ssd", "<or> hdd <or> tape", "<in> vm", "s== tape", "s!= hdd"],
        f"{AGGREGATE}:iops": [">= 1000", "<= 50", "= 100", "== 4999"],
        f"{AGGREGATE}:dsik": ["ssd"],
    }
    key, value = scene.pick([(key, value) for key, some in values.items() for value in some])
    request.specs[key] = value


def flavor_type(scene, request):
    _on(request, scene.typed)


def image_isolation(scene, request):
    _on(request, scene.windows)
    request.image["os_distro"] = scene.pick(["windows", "debian", "debian"])


def capabilities(scene, request):
    choices = [
        ("hypervisor_type", "QEMU"),
        ("hypervisor_type", "s== VMware"),
        ("hypervisor_version", ">= 7000000"),
        ("cpu_info:arch", "aarch64"),
        ("cpu_info:vendor", "AMD"),
        ("cpu_info:features", "<all-in> aes vmx"),
        ("cpu_info:features", "<in> avx512f"),
        ("cpu_info:topology:threads", ">= 2"),
    ]
    key, value = scene.pick(choices)
    request.specs[f"capabilities:{key}"] = value


def image_properties(scene, request):
    choices = [
        {"hw_architecture": "aarch64"},
        {"hw_architecture": "x86_64", "img_hv_type": "kvm"},
        {"hw_architecture": "ppc64le"},
        {"img_hv_type": "vmware"},
        {"hw_vm_mode": "exe"},
        {"img_hv_type": "qemu", "img_hv_requested_version": scene.pick([">=6.0", ">=99.0"])},
    ]
    request.image |= scene.pick(choices)


def pinning(scene, request):
    request.vcpus = scene.pick([1, 2, 2, 4, 6])
    more = [{"hw:cpu_thread_policy": policy} for policy in ("isolate", "require", "prefer")]
    more += [{"hw:emulator_threads_policy": policy} for policy in ("isolate", "share")]
    more += [{}, {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "0"}]
    if scene.random.random() < 0.2:
        request.image["hw_cpu_policy"] = "dedicated"
    else:
        request.specs |= PINNED | scene.pick(more)


def cells(scene, request):
    count = scene.pick([1, 2, 2, 3, 4])
    request.vcpus, request.ram = count * scene.pick([1, 2, 3]), count * scene.pick([256, 1024, 3072])
    request.specs |= {"hw:numa_nodes": str(count)} | scene.pick([{}, {}, PINNED])


def pages(scene, request):
    request.ram = scene.pick([512, 1024, 2048, 4096])
    request.specs["hw:mem_page_size"] = scene.pick(["1GB", "1GB", "2MB", "large", "small", "any"])


def devices(scene, request):
    wanted = scene.pick(["nvme:1", "nvme:2", "nvme:5", "gpu:1", "vf:1", "vf:2", "vf:4", "port:1", "gpu:1,vf:1"])
    request.specs["pci_passthrough:alias"] = wanted


def near_devices(scene, request):
    devices(scene, request)
    request.specs |= scene.pick([PINNED, {"hw:numa_nodes": "1"}, {"hw:mem_page_size": "2MB"}])
    if policy := scene.pick([None, None, "required", "preferred", "socket"]):
        request.specs["hw:pci_numa_affinity_policy"] = policy


def demanding_image(scene, request):
    request.vcpus, request.disk = scene.pick([1, 2, 2]), scene.pick([1, 2])
    choices = [{"min_ram": 1024}, {"min_disk": 2}, {"hw_numa_nodes": "2"}, {"hw_mem_page_size": "2MB"}]
    request.image |= scene.pick(choices)
    if "hw_mem_page_size" in request.image:
        request.specs |= scene.pick([{}, {"hw:mem_page_size": "any"}])


ON_HARDWARE = [pinning, near_devices, pages, cells, devices, pinning]
LEANS = [
    pinning,
    zone,
    devices,
    aggregate_specs,
    service,
    pages,
    image_properties,
    tenant,
    cells,
    isolated,
    capabilities,
    near_devices,
    flavor_type,
    image_isolation,
    size,
    traits,
    volume,
    demanding_image,
]
