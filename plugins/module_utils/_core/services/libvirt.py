"""libvirt, through libvirt-python."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from ..deployments import Deployment
from ..errors import RackwrightError
from .host_software import missing_library

SYSTEM_URI = "qemu:///system"
# Kolla's container shares the monolithic daemon's socket with the host, and asks for SASL only over TCP. Left to
# itself, the client would prefer a virtqemud of the host, which has none of Nova's domains.
_KOLLA_URI = f"{SYSTEM_URI}?mode=legacy"
_DAEMONS = {
    Deployment.PACKAGES: "libvirtd or virtqemud runs",
    Deployment.KOLLA: "the container nova_libvirt runs (kolla-nova_libvirt-container.service)",
    Deployment.OPENSTACK_ANSIBLE: "libvirtd.service runs",
    Deployment.EDPM: "virtqemud.socket is active (edpm_libvirt.target)",
}
_NO_ID = 2**32 - 1


class LibvirtError(RackwrightError):
    """`code` is one of libvirt's VIR_ERR_ numbers."""

    def __init__(self, message: str, code: int | None) -> None:
        super().__init__(message)
        self.code = code


def uri_on(deployment: Deployment | None, uri: str = SYSTEM_URI) -> str:
    """Any other than the default is taken as it is."""
    return _KOLLA_URI if deployment is Deployment.KOLLA and uri == SYSTEM_URI else uri


@cache
def binding(deployment: Deployment | None = None) -> Any:
    """The libvirt module, told not to print each error as well as raise it."""
    try:
        import libvirt
    except ImportError:
        raise missing_library("libvirt-python", deployment) from None
    libvirt.registerErrorHandler(lambda *_: None, None)
    return libvirt


@contextmanager
def trying_to(purpose: str, advice: str = "See libvirt's log.") -> Iterator[None]:
    """`purpose` follows "Could not"."""
    libvirt = binding()
    try:
        yield
    except libvirt.libvirtError as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise LibvirtError(f"Could not {purpose}: {cause}. {advice}", error.get_error_code()) from None


@contextmanager
def _unless(code: int) -> Iterator[None]:
    """Passes over one of libvirt's errors."""
    try:
        yield
    except LibvirtError as error:
        if error.code != code:
            raise


class Domain:
    """`handle` is libvirt's own virDomain."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.name: str = handle.name()
        self.uuid: str = handle.UUIDString()
        self.is_running: bool = handle.ID() not in (-1, _NO_ID)  # when it was listed

    def xml(self, *, inactive: bool = False) -> str | None:
        """As it runs now, or with `inactive` as it will start next. None if it has vanished. Holds no password."""
        text: str | None = self._read("XMLDesc", binding().VIR_DOMAIN_XML_INACTIVE if inactive else 0)
        return text

    def is_persistent(self) -> bool:
        return bool(self._read("isPersistent"))

    def set_metadata(self, prefix: str, namespace: str, xml: str | None, *, live: bool, config: bool) -> None:
        """Replace the one element of a namespace below <metadata>. None removes it."""
        libvirt = binding()
        flags = live * libvirt.VIR_DOMAIN_AFFECT_LIVE | config * libvirt.VIR_DOMAIN_AFFECT_CONFIG
        with trying_to(f"write the metadata of the domain {self.name}"):
            self.handle.setMetadata(libvirt.VIR_DOMAIN_METADATA_ELEMENT, xml, prefix, namespace, flags)

    def redefine(self, edit: Callable[[str], str]) -> None:
        """Change the persistent definition. It is read just before, with its passwords, so that nothing is lost."""
        libvirt = binding()
        with trying_to(f"change the definition of the domain {self.name}"):
            xml = self.handle.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE | libvirt.VIR_DOMAIN_XML_SECURE)
            self.handle.connect().defineXML(edit(xml))

    def _read(self, method: str, *arguments: int) -> Any:
        with _unless(binding().VIR_ERR_NO_DOMAIN), trying_to(f"read the domain {self.name}"):
            return getattr(self.handle, method)(*arguments)
        return None


class Libvirt:
    """A context manager. `connection` is libvirt's own virConnect."""

    def __init__(self, uri: str = SYSTEM_URI, *, writing: bool = False, deployment: Deployment | None = None) -> None:
        libvirt = binding(deployment)
        self.uri = uri_on(deployment, uri)
        advice = "Check the URI, that libvirt runs, and that you may use it."
        if deployment and self.uri == uri_on(deployment):
            advice = f"Check that {_DAEMONS[deployment]}, and use become."
        with trying_to(f"connect to libvirt at {self.uri}", advice):
            self.connection: Any = libvirt.open(self.uri) if writing else libvirt.openReadOnly(self.uri)

    def __enter__(self) -> Libvirt:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(binding().libvirtError):  # the daemon has gone already
            self.connection.close()

    def domains(self, *, only_running: bool = False) -> list[Domain]:
        """By name, in one request. A paused domain counts as running."""
        flags = binding().VIR_CONNECT_LIST_DOMAINS_ACTIVE if only_running else 0
        with trying_to(f"list the domains of {self.uri}"):
            return sorted(map(Domain, self.connection.listAllDomains(flags)), key=lambda domain: domain.name)

    def described(self, *, only_running: bool = False) -> Iterator[tuple[Domain, str]]:
        """Each domain with its XML, but for those that vanish meanwhile."""
        for domain in self.domains(only_running=only_running):
            xml = domain.xml()
            if xml is not None:
                yield domain, xml

    def identity(self) -> tuple[str, str, int]:
        """The host's name, and the hypervisor's type and version."""
        with trying_to(f"ask {self.uri} for its hypervisor"):
            return self.connection.getHostname(), self.connection.getType(), self.connection.getVersion()

    def daemon_version(self) -> int:
        """As libvirt counts: 9.0.0 is 9000000."""
        with trying_to(f"ask {self.uri} for its version"):
            return int(self.connection.getLibVersion())

    def capabilities(self) -> str:
        with trying_to(f"read the capabilities of {self.uri}"):
            return str(self.connection.getCapabilities())

    def online_cpus(self) -> frozenset[int]:
        with trying_to(f"list the CPUs of {self.uri}"):
            return frozenset(cpu for cpu, is_online in enumerate(self.connection.getCPUMap()[1]) if is_online)

    def with_all_features(self, cpu: str) -> str | None:
        """A <cpu> that also lists the features of its model. None where libvirt cannot tell them."""
        with _unless(binding().VIR_ERR_NO_SUPPORT), trying_to(f"list the CPU's features of {self.uri}"):
            return str(self.connection.baselineCPU([cpu], binding().VIR_CONNECT_BASELINE_CPU_EXPAND_FEATURES))
        return None

    def devices(self) -> list[str]:
        """The XML of the host's PCI devices, network interfaces and vDPA devices, but for those that vanish."""
        libvirt, found = binding(), []
        flags = sum(
            getattr(libvirt, f"VIR_CONNECT_LIST_NODE_DEVICES_CAP_{kind}") for kind in ("PCI_DEV", "NET", "VDPA")
        )
        with trying_to(f"list the devices of {self.uri}", "Check that libvirt has its nodedev driver (virtnodedevd)."):
            handles = self.connection.listAllDevices(flags)
        for handle in handles:
            with _unless(libvirt.VIR_ERR_NO_NODE_DEVICE), trying_to(f"read a device of {self.uri}"):
                found.append(handle.XMLDesc(0))
        return found
