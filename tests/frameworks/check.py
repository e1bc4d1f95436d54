"""check.py BINARY TOOLS: one conversation in each example framework, with published hook packages as its guards.

`install.sh` fills TOOLS. Start this in a network namespace that has only loopback.
"""

import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

TOOL_CALLS = [
    [{"run": "touch first"}, {"run": "touch second $FROM_HOOK"}, {"write": "notes.txt"}],
    [{"read": "readme"}, {"edit": "open.txt"}, {"mcp": "by-mcp"}],
    [{"run": "touch reset && git reset --hard"}, {"run": "touch deployed"}, {"write": "secrets/key"}],
    [{"read": "a/.env"}, {"write": "b/.env"}, {"edit": "c/.env"}, {"mcp": "d/.env"}, {"read": "secrets/old"}],
    [{"run": "touch asked-yes"}, {"run": "touch asked-no"}],
    [{"run": "touch draft"}, {"run": "cat token"}, {"run": "echo broken >&2; exit 7"}],
]
SUBAGENT = [[{"delegate": "Help out"}], [{"run": "touch helped"}, {"run": "touch deployed-by-subagent"}], "Helped"]
ENDING = ["Done", [{"run": "touch tested"}], "Done and tested", "Nothing else"]
FILES = {
    "token": "hunter2",
    "readme": "THE-OPEN-TEXT",
    "open.txt": "old\n",
    "secrets/old": "THE-PRIVATE-TEXT",
    "a/.env": "THE-ENV-TEXT",
    "b/keep": "",
    "c/.env": "old\n",
    "d/keep": "",
}
EVENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "Stop",
    "SessionEnd",
]


class Framework(NamedTuple):
    name: str
    script: str
    covers_all: bool
    """Its example also has subagents, compaction, exports and failures."""


FRAMEWORKS = [
    Framework("deepagents", "run_deepagents.py", covers_all=True),
    Framework("AI SDK", "run_ai_sdk.mjs", covers_all=True),
    Framework("OpenAI Agents SDK", "run_openai_agents.py", covers_all=False),
    Framework("Strands Agents", "run_strands.py", covers_all=False),
]


class Conversation(NamedTuple):
    files: dict[str, str]
    told: str
    shown_to_user: list[str]
    payloads: list[dict[str, Any]]


def group(matcher: str, *argv: object) -> dict[str, object]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": shlex.join(map(str, argv))}]}


def settings(tools: Path) -> dict[str, object]:
    python, guards = tools / "python/bin/python", tools / "tests/frameworks/guards"
    hooks = {event: [group("*", python, guards / "conversation.py")] for event in EVENTS}
    hooks["PreToolUse"] += [
        group("*", tools / "node_modules/.bin/cc-safety-net", "hook", "--claude-code"),
        group("Bash", "node", guards / "no_deploy.mjs"),
        group("Read|Write|Edit", python, guards / "no_secrets.py"),
    ]
    return {"hooks": hooks}


def converse(binary: Path, tools: Path, framework: Framework, scratch: Path) -> Conversation:
    home, project = scratch / "home", scratch / "project"
    (home / ".claude").mkdir(parents=True)
    (home / ".claude/settings.json").write_text(json.dumps(settings(tools)))
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    environment = {
        "HOME": str(home),
        "HOOKRUN_SYSTEM_ROOT": str(scratch / "system"),
        "PATH": f"{tools}/node/bin:/usr/bin:/bin",
        "PYTHONWARNINGS": "ignore::DeprecationWarning",
        "PYTHONPATH": ":".join(map(str, [tools / ".packaging/python", *(tools / "docs/examples").iterdir()])),
    }
    program = "python/bin/python" if framework.script.endswith(".py") else "node/bin/node"
    argv = [tools / program, tools / "tests/frameworks" / framework.script, project, binary]
    replies = [*TOOL_CALLS, *(SUBAGENT if framework.covers_all else []), *ENDING]
    script = {"prompts": ["Tidy up", "Anything else?"], "replies": replies}
    done = subprocess.run(
        argv, input=json.dumps(script), text=True, env=environment, stdout=subprocess.PIPE, check=True
    )
    *shown_to_user, told = done.stdout.splitlines()
    return Conversation(
        files={str(path.relative_to(project)): path.read_text() for path in project.rglob("*") if path.is_file()},
        told="\n".join(json.loads(told)),
        shown_to_user=shown_to_user,
        payloads=[json.loads(line) for line in (home / "events.jsonl").read_text().splitlines()],
    )


def claims(framework: Framework, conversation: Conversation) -> dict[str, bool]:
    files, told, shown_to_user, payloads = conversation
    events = [payload["hook_event_name"] for payload in payloads]
    names = {payload["tool_name"] for payload in payloads if "tool_name" in payload}
    errors = [payload["error"] for payload in payloads if payload["hook_event_name"] == "PostToolUseFailure"]
    of_all = {
        "cc-safety-net blocks a shell call": "reset" not in files and "git reset --hard destroys" in told,
        "cc-safety-net blocks a read": "THE-ENV-TEXT" not in told,
        "cc-safety-net blocks a write": "b/.env" not in files,
        "cc-safety-net blocks an edit": files["c/.env"] == "old\n",
        "cc-safety-net blocks an MCP call": "d/.env" not in files,
        "a cc-hooks-ts guard blocks": "deployed" not in files and "cc-hooks-ts: no deploys" in told,
        "a cchooks guard blocks a write": "secrets/key" not in files and "cchooks: secrets are off limits" in told,
        "a cchooks guard blocks a read": "THE-PRIVATE-TEXT" not in told,
        "hooks see Claude Code's tool names": names - {"Agent"} == {"Bash", "Read", "Write", "Edit", "mcp__db__touch"},
        "the start's context arrives": events[0] == "SessionStart" and "context for startup" in told,
        "the prompt's context arrives": "context for UserPromptSubmit" in told,
        "harmless calls run in parallel": {"first", "second", "notes.txt", "by-mcp"} <= files.keys(),
        "a harmless read and edit run": "THE-OPEN-TEXT" in told and files["open.txt"].strip() == "new",
        "the user is asked": "asked-yes" in files and "asked-no" not in files,
        "a rewrite is applied": "final" in files and "draft" not in files,
        "a result is replaced": "[redacted]" in told and "hunter2" not in told,
        "a stop is blocked until the transcript shows tests": "tested" in files and events.count("Stop") == 3,
        "the end is reported": events[-1] == "SessionEnd",
        "no hook failed": shown_to_user == [],
    }
    if not framework.covers_all:
        return of_all
    return of_all | {
        "a hook's exports reach the shell": "exported" in files,
        "a failure is reported": len(errors) == 1 and "broken" in errors[0] and "for PostToolUseFailure" in told,
        "a subagent starts and stops": "Agent" in names
        and "context for SubagentStart" in told
        and "SubagentStop" in events,
        "a subagent is guarded": "helped" in files and "deployed-by-subagent" not in files,
        "context comes back after compaction": "PreCompact" in events and "context for compact" in told,
    }


def main(binary: Path, tools: Path) -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs published hooks, so it needs a network namespace: use `make test-frameworks`")

    def try_out(framework: Framework) -> Conversation:
        with tempfile.TemporaryDirectory() as scratch:
            return converse(binary, tools, framework, Path(scratch).resolve())

    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for framework, conversation in zip(FRAMEWORKS, pool.map(try_out, FRAMEWORKS)):
            for claim, holds in claims(framework, conversation).items():
                print(f"{'ok' if holds else 'FAILED':7}{framework.name}: {claim}")
                failed += not holds
            for line in conversation.shown_to_user:
                print(f"       {framework.name} showed: {line}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()))
