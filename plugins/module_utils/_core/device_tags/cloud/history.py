"""What a server's actions tell that no other call does. Nova lists the newest first."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from .model import PORT, VOLUME, Body, Saved, Server

DETACH = {VOLUME: "detach_volume", PORT: "detach_interface"}
_ATTACH = {VOLUME: "attach_volume", PORT: "attach_interface"}
_MOVES = ("rebuild", "resize", "migrate", "revertResize", "evacuate", "unshelve")
# After these the host has defined the server anew, from Nova's database. A hard reboot looks just like a soft one.
_REDEFINES = ("start", *_MOVES)
_REPLUGS = ("reboot", "live-migration", "resume", "rescue", "unrescue", "restore")  # or may, at least
# After these a volume's attachment is newer than the server, even if the server booted with it.
_RENEWS_ATTACHMENTS = ("create", "live-migration", "swap_volume", "refresh_volume_attachment", *_MOVES)


def is_half_detached(server: Server, saved: Saved) -> bool:
    """Of a device that has a record and that Nova lists. Its detach has failed, or has not ended."""
    if server.is_stopped:
        return False
    if server.actions is None:
        return True
    own = [one for one in _since(server.actions, saved) if one["action"] in (DETACH[saved.kind], _ATTACH[saved.kind])]
    if own and own[0]["action"] == DETACH[saved.kind]:
        return True
    # An action does not name its device, so the attach may be another's, as when a swap is put back.
    detaches = [one for one in own if one["action"] == DETACH[saved.kind]]
    return saved.last_action is not None and any(one["message"] or one.get("is_under_way") for one in detaches)


def recorded_detaches(actions: Sequence[Body] | None, pending: Sequence[Saved]) -> set[str]:
    """The request IDs of those that may be the detach of a record, and that have not failed."""
    own = (one for saved in pending if saved.last_action for one in _since(actions, saved))
    return {one["request_id"] for one in own if one["action"] in DETACH.values() and not one["message"]}


def is_surely_cut_off(server: Server, saved: Saved) -> bool:
    """Of a half-detached port. An action does not name its device, so any other detach may have made it work again."""
    telling = [one for one in _since(server.actions, saved) if one["action"] in (DETACH[PORT], *_REPLUGS)]
    detaches = [one for one in telling if one["action"] == DETACH[PORT]]
    return bool(detaches) and telling[0] is detaches[0] and all(one["message"] for one in detaches)


def detached_volumes(server: Server) -> int:
    """How many have left since the host last defined the server."""
    return sum(one["action"] == DETACH[VOLUME] for one in _since(server.actions, None))


def came_after_boot(server: Server, volume: Body) -> bool:
    """Only when that is sure. Such a volume has the bus that any attach gives, since the request cannot choose one."""
    recent = takewhile(lambda one: one["action"] not in _RENEWS_ATTACHMENTS, server.actions or ())
    begun = [one.get("start_time") for one in recent if one["action"] == _ATTACH[VOLUME]]
    made = [one.get("attached_at") for one in volume.get("attachments", ()) if one["server_id"] == server.id]
    # Both are in UTC, and not every database keeps parts of a second.
    return bool(begun and begun[-1] and made) and all(time and time[:19] >= str(begun[-1])[:19] for time in made)


def _since(actions: Sequence[Body] | None, saved: Saved | None) -> list[Body]:
    def is_later(action: Body) -> bool:
        has_redefined = action["action"] in _REDEFINES and not action["message"]
        return not has_redefined and action.get("request_id", "?") != (saved and saved.last_action)

    return list(takewhile(is_later, actions or ()))
