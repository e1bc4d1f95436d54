"""hookrun against other programs that run or check hooks. prek and lefthook also do git work on every run."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Call, Figure, compare, output, write
from setups import TRUE, Bench, group, guards, write_guard

PYTHON_RUNNER = """
import json, re, subprocess, sys
payload = sys.stdin.read()
tool = json.loads(payload)["tool_name"]
for group in json.load(open(sys.argv[1]))["hooks"]["PreToolUse"]:
    for hook in group["hooks"] if re.search(group["matcher"], tool) else []:
        subprocess.run(hook["command"], shell=True, input=payload, text=True, capture_output=True, timeout=60)
"""


def runners(bench: Bench) -> Iterator[Figure]:
    hook = {"id": "x", "name": "x", "entry": TRUE, "language": "system", "always_run": True, "pass_filenames": False}
    write(Path(".pre-commit-config.yaml"), {"repos": [{"repo": "local", "hooks": [hook]}]})
    write(Path("lefthook.yml"), {"check": {"commands": {"x": {"run": TRUE}}}})
    bench.git(Path.cwd(), "add", ".")
    # The package's launcher starts Python first, which would flatter hookrun.
    machine = {"aarch64": "arm64"}.get(os.uname().machine, os.uname().machine)
    lefthook = next(bench.venv.glob(f"lib/*/site-packages/lefthook/bin/lefthook-{sys.platform}-{machine}/lefthook"))
    ours = bench.fire(TRUE)
    others = {
        "prek": bench.other(bench.venv / "bin/prek", "run"),
        "lefthook": bench.other(lefthook, "run", "check", "--no-auto-install"),
        "A Python runner": bench.other(sys.executable, "-c", PYTHON_RUNNER, ours.home / ".claurst/settings.json"),
    }
    for name, call in others.items():
        yield Figure(f"{name} / hookrun", *compare(call, ours, 101), at_least=4)


def adapter(bench: Bench) -> Iterator[Figure]:
    """agent-harness-adapter is the nearest peer. Each serves as Codex's hook, and runs the same project's one guard."""
    project, home = Path.cwd(), bench.folder()
    fields = {"session_id": "s", "turn_id": "t", "cwd": str(project), "hook_event_name": "PreToolUse", "model": "m"}
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "1", "permission_mode": "default"}
    payload = write(bench.folder() / "payload.json", fields | call)
    peer = str(bench.tools / "bin/agent-harness-adapter")
    theirs = Call([peer, "hook", "--hooks", ".agents/hooks.json", "codex", "pre-tool"], payload, home)
    ours = Call([bench.binary, "fire", "--host", "codex", "PreToolUse"], payload, home)

    def approve_guard(command: str) -> None:
        write(project / ".agents/hooks.json", guards(group("Bash", command)))
        output(Call([bench.binary, "trust", "--yes"], payload, home))

    # A runner that skipped the guard would look fast.
    approve_guard(f"echo ran >>{home}/runs")
    for runner in (theirs, ours):
        output(runner)
    if (home / "runs").read_text() != "ran\nran\n":
        raise SystemExit("the guard did not run once in each")
    approve_guard(TRUE)
    if output(ours).stdout.strip() != b"{}":
        raise SystemExit("the hook did not pass under --host")
    yield Figure("agent-harness-adapter / hookrun", *compare(theirs, ours, 1000), at_least=2)


def validate(bench: Bench) -> Iterator[Figure]:
    project = Path.cwd()
    write_guard(project)
    groups = [group(tool, '"$CLAUDE_PROJECT_DIR"/guard.sh') for tool in ("Bash", "Edit|Write")]
    write(project / ".claude/settings.json", {"hooks": {"PreToolUse": groups, "PostToolUse": groups}})
    agnix = bench.other(bench.venv / "bin/agnix", ".")
    ours = bench.other(bench.binary, "validate")
    yield Figure("agnix / hookrun validate", *compare(agnix, ours, 101), at_least=1)

    for package in range(100):
        for module in range(50):
            folder = project / f"packages/{package}/{module}"
            folder.mkdir(parents=True)
            for file in range(20):
                (folder / f"{file}.c").touch()
    yield Figure("The same among 100,000 files", *compare(agnix, ours, 7), at_least=1)
