"""What runs the tool at boot and after hot-plug. None of it depends on a setting."""

from __future__ import annotations

from ..host_files import Link
from ..marks import PLUGGED
from ..model import STATE_FILE
from ..system import LOCK
from .rules import HEADER

PROGRAM = "/usr/local/sbin/guest-device-roles"
UNIT_FOLDER = "/etc/systemd/system"
EARLY, SERVICE, TIMER = "guest-device-roles-early.service", "guest-device-roles.service", "guest-device-roles.timer"

_EARLY = f"""{HEADER}
[Unit]
Description=Name tagged devices, before anything is mounted or connected
DefaultDependencies=no
ConditionPathExists={STATE_FILE}
ConditionFileIsExecutable={PROGRAM}
Wants=local-fs-pre.target network-pre.target
After=systemd-udevd.service systemd-udev-trigger.service systemd-remount-fs.service
Before=local-fs-pre.target network-pre.target shutdown.target
Conflicts=shutdown.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart={PROGRAM} refresh --offline
TimeoutStartSec=300

[Install]
WantedBy=sysinit.target
"""

_SERVICE = f"""{HEADER}
[Unit]
Description=Name tagged devices
ConditionPathExists={STATE_FILE}
Wants=network-online.target
After=network-online.target {EARLY}
StartLimitIntervalSec=0

[Service]
Type=oneshot
ExecStart={PROGRAM} refresh
TimeoutStartSec=600

[Install]
WantedBy=multi-user.target
"""

_TIMER = f"""{HEADER}
[Unit]
Description=Name tagged devices after hot-plug
StartLimitIntervalSec=0

[Timer]
# Nova plugs a device before it records the tag, and its metadata service keeps an answer for 15 s.
OnActiveSec=1
OnActiveSec=30
OnActiveSec=120
AccuracySec=100ms
RemainAfterElapse=no
"""

_START_TIMER = f'RUN+="/bin/touch {PLUGGED}", RUN+="/bin/systemctl --no-block restart {TIMER}"'
_TRIGGER = f"""{HEADER}
ACTION!="add|remove", GOTO="hot_plug_end"
DEVPATH=="/devices/virtual/*", GOTO="hot_plug_end"
# Until the first run of a boot, devices are only being found.
TEST!="{LOCK}", GOTO="hot_plug_end"
SUBSYSTEM=="block", ENV{{DEVTYPE}}=="disk", {_START_TIMER}
SUBSYSTEM=="net", {_START_TIMER}
LABEL="hot_plug_end"
"""

BOOT_FILES: dict[str, str | Link] = {
    f"{UNIT_FOLDER}/{EARLY}": _EARLY,
    f"{UNIT_FOLDER}/{SERVICE}": _SERVICE,
    f"{UNIT_FOLDER}/{TIMER}": _TIMER,
    f"{UNIT_FOLDER}/sysinit.target.wants/{EARLY}": Link(f"../{EARLY}"),
    f"{UNIT_FOLDER}/multi-user.target.wants/{SERVICE}": Link(f"../{SERVICE}"),
    "/etc/udev/rules.d/99-guest-device-roles-hot-plug.rules": _TRIGGER,
}
