"""Stands in for libvirt-python, and answers from the folder that a made-up host keeps. The URI is that folder.

See tests/lab/runtime/libvirt_host.py. It is alone in its folder, which can so be a module's PYTHONPATH.
"""

import json
from pathlib import Path
from xml.etree import ElementTree

VIR_ERR_NO_SUPPORT, VIR_ERR_NO_DOMAIN, VIR_ERR_NO_NODE_DEVICE = 3, 42, 53
VIR_CONNECT_BASELINE_CPU_EXPAND_FEATURES = 1
VIR_CONNECT_LIST_NODE_DEVICES_CAP_PCI_DEV = 2
VIR_CONNECT_LIST_NODE_DEVICES_CAP_NET = 16
VIR_CONNECT_LIST_NODE_DEVICES_CAP_VDPA = 131072


class libvirtError(Exception):
    def get_error_code(self):
        return VIR_ERR_NO_SUPPORT


class _Answers:
    """Each key is a method. One whose answer is null is not supported."""

    def __init__(self, **answers):
        self._answers = answers

    def __getattr__(self, method):
        if self._answers[method] is None:
            raise libvirtError("this function is not supported by the connection driver")
        return lambda *_: self._answers[method]


def registerErrorHandler(handler, context):
    pass


def openReadOnly(uri):
    host = json.loads(Path(uri, "host.json").read_text())
    devices = host["devices"] and [_Answers(XMLDesc=xml) for xml in host["devices"]]
    domains = [_domain(**json.loads(path.read_text())) for path in Path(uri).glob("domains/*.json")]
    return _Answers(**host, listAllDevices=devices, listAllDomains=domains, close=0)


def _domain(xml, active):
    root = ElementTree.fromstring(xml)
    return _Answers(XMLDesc=xml, name=root.findtext("name"), UUIDString=root.findtext("uuid"), ID=1 if active else -1)
