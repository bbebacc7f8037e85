"""Read AWX with the client of awx.awx, so that the login and the names count as they do for its modules."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn
from urllib.parse import quote

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.utils.display import Display

from ..module_utils._core.errors import InputError
from ..module_utils._core.site import awx_setup
from ..module_utils._core.site.awx_setup import Entry
from ._arguments import plain


def setup(lookup: Any, variables: Mapping[str, Any], login: Mapping[str, Any]) -> dict[str, str]:
    def variable(name: str) -> Any:
        return plain(lookup._templar.template(variables.get(name)), name)

    controller, state = awx_setup.controller_of(variable, _installed), awx_setup.state_of(variable)
    mistakes = list(awx_setup.mistaken_settings(variable, _installed))
    if not mistakes and controller == awx_setup.AWX and state != "absent":
        try:
            with _Session(plain(login, "login")) as server:
                mistakes = list(awx_setup.refused_by(server, variable))
        except InputError as error:
            mistakes = [str(error)]
    refusal = "\n".join([*mistakes, "Nothing was written."]) if mistakes else ""
    return {"controller": controller, "state": state, "refusal": refusal}


def _installed(collection: str) -> bool:
    try:
        importlib.import_module(f"ansible_collections.{collection}")
    except ImportError:
        return False
    return True


class _Session:
    """Not the lookup of awx.awx, which given a password leaves a token behind at each call."""

    def __init__(self, login: Mapping[str, Any]) -> None:
        api = importlib.import_module("ansible_collections.awx.awx.plugins.module_utils.controller_api")
        checked = ArgumentSpecValidator(api.ControllerAPIModule.AUTH_ARGSPEC).validate(dict(login))
        if checked.error_messages:
            self._fail(msg=checked.error_messages[0])
        self._answers: dict[str, Any] = {}
        try:
            self._client = api.ControllerAPIModule({}, checked.validated_parameters, self._fail, Display().warning)
        except AttributeError:
            self._fail(msg="Its address names no host")

    def __enter__(self) -> _Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.logout()

    def find(self, endpoint: str, name: str, within: Entry) -> Sequence[Entry]:
        """A name may also be an ID, or as in AWX's named URLs, NAME++ORGANIZATION."""
        if "++" in name and (named := self._get(f"{endpoint}/{quote(name, safe='+')}/", {}, may_lack=True)):
            return [named]
        query = {"or__id": name, "or__name": name} if name.isdecimal() else {"name": name}
        answer = self._get(endpoint, {**query, **within})
        if "results" not in answer:
            self._fail(msg=f"The answer for {endpoint} is not one of AWX")
        return [one for one in answer["results"] if str(one["id"]) == name] or list(answer["results"])

    def playbooks(self, project: Entry) -> Sequence[str]:
        return list(self._get(f"projects/{project['id']}/playbooks", {}))

    def _get(self, endpoint: str, query: Entry, may_lack: bool = False) -> Any:
        key = f"{endpoint} {query}"
        if key not in self._answers:
            answer = self._client.get_endpoint(endpoint, data=query, return_none_on_404=may_lack)
            if answer and answer["status_code"] != 200:
                self._fail(msg=f"The answer for {endpoint} has the status {answer['status_code']}")
            self._answers[key] = answer and answer["json"]
        return self._answers[key]

    def _fail(self, msg: object, **details: Any) -> NoReturn:
        raise InputError(
            f"AWX cannot be read. {str(msg).rstrip('.')}. Check aap_hostname, aap_validate_certs, and aap_token or "
            "aap_username and aap_password. For AAP, set rackwright_controller: aap."
        )
