"""Run the real ansible-playbook."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.environment import HOMES, ROOT

BIN = Path(sys.executable).parent
# The ansible-core that runs playbooks. CONTROLLER=oldest takes it from another environment than that of the tests.
CONTROLLER = HOMES[os.environ["CONTROLLER"]] / "bin" if os.environ.get("CONTROLLER") else BIN


def environment(lab=None, **more):
    """The caller's own OS_* and ANSIBLE_* settings are dropped, so that nothing can reach a real cloud."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("OS_", "ANSIBLE_"))}
    variables["ANSIBLE_CONFIG"] = str(ROOT / "ansible.cfg")
    variables["PATH"] = os.pathsep.join(map(str, (CONTROLLER, BIN, os.environ["PATH"])))
    variables["ANSIBLE_REMOTE_TMP"] = str(ROOT / ".cache/tmp")  # the user's home may not be writable
    if lab:
        variables |= {"OS_CLIENT_CONFIG_FILE": str(lab.clouds_file), "OS_CLOUD": "lab"}
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1")
    return variables | {name: str(value) for name, value in more.items()}


def ansible_playbook(*arguments, lab=None, cwd=ROOT, **variables):
    """Standard error is joined to standard output."""
    return subprocess.run(
        [CONTROLLER / "ansible-playbook", *map(str, arguments)],
        env=environment(lab, **variables),
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )


def write_playbook(path, tasks, **keywords):
    interpreter = {"ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    variables = interpreter | keywords.pop("vars", {})
    path.write_text(
        json.dumps([{"hosts": "localhost", "gather_facts": False, "vars": variables, "tasks": tasks, **keywords}])
    )
    return path


def run_tasks(folder, tasks, *arguments, lab=None, run=None, **keywords):
    """Each task's registered result, whether it failed or not, and all that was printed."""
    saved = folder / "results.json"
    names = [f"result_{number}" for number in range(len(tasks))]
    steps = [task | {"register": name, "ignore_errors": True} for task, name in zip(tasks, names, strict=True)]
    content = f"{{{{ {{'all': [{', '.join(names)}]}} | to_json }}}}"
    keep = {"content": content, "dest": str(saved)}
    steps.append({"copy": keep, "check_mode": False, "no_log": True, "delegate_to": "localhost"})
    words = (write_playbook(folder / "play.json", steps, **keywords), *arguments)
    done = run(*words) if run else ansible_playbook(*words, lab=lab)
    assert done.returncode == 0, done.stdout
    return json.loads(saved.read_text())["all"], done.stdout
