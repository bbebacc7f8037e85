"""A stand-in on loopback for the part of AWX's API that awx.configure uses. It refuses by the rules of AWX 24.6.1."""

import base64
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .awx import PROJECT

USER, PASSWORD, TOKEN = "boss", "pass {{ word }} 'é\"", "t0ken-of-the-boss"
NODES = "workflow_job_template_nodes"
_TEMPLATES = ("job_templates", "workflow_job_templates")
_PROMPTS = {"job_tags": "tags"} | {name: name for name in ("job_type", "limit", "forks", "diff_mode", "inventory")}
_FIELD_KEYS = {"id", "label", "type", "help_text", "secret", "multiline", "format", "choices", "default"}


class RefusalError(Exception):
    pass


def demand(condition, message):
    if not condition:
        raise RefusalError(message)


class AwxApi:
    """Starts with what the default settings name. `writes` has all but the logins."""

    def __init__(self):
        self.things, self.parts, self.writes, self.tokens = {}, {}, [], set()
        self._numbers = itertools.count(1)
        own = {"organization": self.add("organizations", name="Default")["id"]}
        self.project = self.add("projects", name="OpenStack site", scm_type="git", allow_override=False, **own)
        self.playbooks = self.parts[self.project["id"], "playbooks"] = [
            path.name for path in PROJECT.iterdir() if re.search(r"^[ -]*import_playbook:", path.read_text(), re.M)
        ]
        self.add("inventories", name="OpenStack hosts", **own)
        self.add("execution_environments", name="rackwright.openstack")
        self.add("credentials", name="OpenStack admin", kind="openstack", credential_type=101, **own)
        self.add("credentials", name="OpenStack hosts", kind="ssh", credential_type=102, **own)

    def __enter__(self):
        self._server = HTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"api": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def add(self, endpoint, /, **fields):
        number = next(self._numbers)
        url = f"/api/v2/{endpoint}/{number}/"
        own = {"id": number, "url": url, "type": endpoint[:-1], "related": {"survey_spec": f"{url}survey_spec/"}}
        self.things[number] = fields | own | {"endpoint": endpoint}
        return self.things[number]

    def listed(self, *endpoints):
        things = (one for one in self.things.values() if one["endpoint"] in endpoints)
        return {one.get("identifier") or one["name"]: one for one in things}

    def linked(self, thing, part):
        others = (self.things[number] for number in self.parts.get((thing["id"], part), ()))
        return sorted(one.get("identifier") or one["name"] for one in others)

    def answer(self, method, path, query, body):
        endpoint, number, part = [*path.removeprefix("/api/v2/").strip("/").split("/"), None, None][:3]
        if endpoint == "tokens":
            return self._log_in() if method == "POST" else (204, self.tokens.remove(f"{TOKEN}-{number}"))
        if number and not (number.isdigit() and int(number) in self.things):
            return 404, {"detail": "Not found."}
        thing = self.things[int(number)] if number else None
        if method == "GET":
            return 200, self._read(endpoint, thing, part, query)
        try:
            answer = self._write_part(thing, part, body) if part else self._write(method, endpoint, thing, body)
        except RefusalError as refusal:
            return 400, {"error": str(refusal)}
        self.writes.append(f"{method} {endpoint} {part or ''}".strip())
        return answer

    def _log_in(self):
        number = next(self._numbers)
        self.tokens.add(f"{TOKEN}-{number}")
        return 201, {"id": number, "token": f"{TOKEN}-{number}"}

    def _read(self, endpoint, thing, part, query):
        if part in ("survey_spec", "playbooks"):
            return self.parts.get((thing["id"], part), {})
        if thing and not part:
            return thing
        if part:
            found = [self.things[number] for number in self.parts.get((thing["id"], part), ())]
        else:
            endpoints = _TEMPLATES if endpoint == "unified_job_templates" else (endpoint,)
            found = [one for one in self.things.values() if one["endpoint"] in endpoints and _matches(one, query)]
        return {"count": len(found), "next": None, "results": found}

    def _write(self, method, endpoint, thing, body):
        if method == "DELETE":
            owned = [
                one for one in self.things.values() if thing["id"] in map(one.get, _OWNERS.get(one["endpoint"], ()))
            ]
            for one in (thing, *owned):
                del self.things[one["id"]]
            return 204, None
        fields = (thing or {}) | body
        if endpoint == "credential_types":
            _judge_credential_type(fields)
        elif endpoint == "job_templates":
            demand(fields.get("project") and fields.get("playbook") in self.playbooks, "playbook")
            demand(fields.get("inventory") or fields.get("ask_inventory_on_launch"), "inventory")
        elif endpoint in (NODES, "schedules") and fields.get("unified_job_template"):
            self._judge_launch(fields)
        if endpoint == "schedules":
            rule = r"DTSTART:\d{8}T\d{6}Z RRULE:FREQ=(MINUTELY|HOURLY|DAILY);INTERVAL=[1-9]\d*"
            demand(re.fullmatch(rule, fields["rrule"]), "rrule")
        if thing:
            thing |= body
        return (200, thing) if thing else (201, self.add(endpoint, **body))

    def _write_part(self, thing, part, body):
        if part == "survey_spec":
            _judge_survey(body)
            self.parts[thing["id"], part] = body
            return 200, None
        if part == "create_approval_template":
            approval = self.add("workflow_approval_templates", **body)
            thing["unified_job_template"], thing["related"]["unified_job_template"] = approval["id"], approval["url"]
            return 201, approval
        linked, other = self.parts.setdefault((thing["id"], part), []), self.things[body["id"]]
        if body.get("disassociate"):
            linked.remove(other["id"])
            return 204, None
        if part == "credentials":
            demand(other["credential_type"] not in [self.things[one]["credential_type"] for one in linked], "type")
        linked.append(other["id"])
        return 204, None

    def _judge_launch(self, fields):
        """A node or a schedule may give only what its template asks for."""
        template = self.things[fields["unified_job_template"]]
        for name, flag in _PROMPTS.items():
            demand(fields.get(name) in (None, template.get(name)) or template.get(f"ask_{flag}_on_launch"), name)
        survey = self.parts.get((template["id"], "survey_spec")) if template.get("survey_enabled") else None
        questions = {one["variable"]: one for one in survey["spec"]} if survey else {}
        for name, answer in fields.get("extra_data", {}).items():
            demand(name in questions and isinstance(answer, str), name)
            demand(answer in questions[name].get("choices", answer).splitlines(), name)


_OWNERS = {NODES: ["workflow_job_template"], "schedules": ["unified_job_template"]}


def _matches(thing, query):
    agrees = {key: str(thing.get(key.removeprefix("or__"))) == value for key, value in query.items()}
    either = [agrees.pop(key) for key in query if key.startswith("or__")]
    return all(agrees.values()) and any(either or [True])


def _judge_survey(survey):
    demand([type(survey.get(key)) for key in ("name", "description", "spec")] == [str, str, list], "survey")
    questions = survey["spec"]
    demand(0 < len(questions) == len({one.get("variable") for one in questions}), "variable")
    for one in questions:
        kinds = [type(one.get(key)) for key in ("question_name", "variable", "required")]
        demand(kinds == [str, str, bool] and one.get("type") in ("text", "textarea", "multiplechoice"), "question")
        demand(
            [type(one.get("default", "")), type(one.get("min", 0)), type(one.get("max", 0))] == [str, int, int], "type"
        )
        if one["type"] == "multiplechoice":
            demand("choices" in one and one.get("default", "") in ["", *one["choices"].splitlines()], "choices")


def _judge_credential_type(fields):
    demand(fields["kind"] in ("cloud", "net"), "kind")
    inputs, injectors = fields["inputs"]["fields"], fields["injectors"]
    for one in inputs:
        demand({"id", "label"} <= set(one) <= _FIELD_KEYS and one["id"] != "tower", "field")
        demand(one["type"] == "string" or (one["type"] == "boolean" and "secret" not in one), "field type")
    demand(set(injectors) <= {"file", "env", "extra_vars"}, "injector")
    demand(not any(name.startswith("ANSIBLE_") for name in injectors.get("env", ())), "env")
    known = {one["id"]: "EXAMPLE" for one in inputs} | {"tower": {"filename": "FILE"} if "file" in injectors else {}}
    for text in (text for injector in injectors.values() for text in injector.values()):
        try:
            ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(text).render(known)
        except TemplateError as error:
            raise RefusalError(str(error)) from None


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        place, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        basic = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        logins = {f"Basic {basic}", *(f"Bearer {token}" for token in (TOKEN, *self.api.tokens))}
        status, answer = 401, {"detail": "Authentication credentials were not provided."}
        if self.headers.get("Authorization") in logins:
            query = dict(parse_qsl(place.query))
            status, answer = self.api.answer(self.command, place.path, query, json.loads(body or "{}"))
        self.send_response(status)
        self.send_header("X-API-Product-Name", "AWX")
        self.send_header("X-API-Product-Version", "24.6.1")
        self.end_headers()
        self.wfile.write(b"" if answer is None else json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *arguments):
        pass
