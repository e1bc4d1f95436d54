"""check.py BINARY TOOLS: one conversation in each example framework, with published hook packages as its guards.

`install.sh` fills TOOLS. Start this in a network namespace that has only loopback.
"""

import json
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

SCRIPT = {
    "prompts": ["Tidy up", "Anything else?"],
    "replies": [
        [{"run": "touch first"}, {"run": "touch second $FROM_HOOK"}, {"write": "notes.txt"}],
        [{"run": "touch reset && git reset --hard"}, {"run": "touch deployed"}, {"write": "secrets/key"}],
        [{"run": "touch asked-yes"}, {"run": "touch asked-no"}],
        [{"run": "touch draft"}, {"run": "cat token"}, {"run": "echo broken >&2; exit 7"}],
        [{"delegate": "Help out"}],
        [{"run": "touch helped"}, {"run": "touch deployed-by-subagent"}],
        "Helped",
        "Done",
        [{"run": "touch tested"}],
        "Done and tested",
        "Nothing else",
    ],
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


class Conversation(NamedTuple):
    files: set[str]
    told: str
    shown_to_user: list[str]
    payloads: list[dict[str, Any]]


def group(matcher: str, *argv: object) -> dict[str, object]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": shlex.join(map(str, argv))}]}


def settings(tools: Path) -> dict[str, object]:
    python, guards = tools / "python/bin/python", tools / "tests/frameworks/guards"
    hooks = {event: [group("*", python, guards / "conversation.py")] for event in EVENTS}
    hooks["PreToolUse"] += [
        group("Bash", tools / "node_modules/.bin/cc-safety-net", "hook", "--claude-code"),
        group("Bash", "node", guards / "no_deploy.mjs"),
        group("Write|Edit", python, guards / "no_secrets.py"),
    ]
    return {"hooks": hooks}


def converse(binary: Path, tools: Path, agent: list[Path], scratch: Path) -> Conversation:
    home, project = scratch / "home", scratch / "project"
    (home / ".claude").mkdir(parents=True)
    (home / ".claude/settings.json").write_text(json.dumps(settings(tools)))
    (project / "secrets").mkdir(parents=True)
    (project / "token").write_text("hunter2")
    environment = {
        "HOME": str(home),
        "HOOKRUN_SYSTEM_ROOT": str(scratch / "system"),
        "PATH": f"{binary.parent}:{tools}/node/bin:/usr/bin:/bin",
        "PYTHONPATH": str(tools / "docs/examples/deepagents"),
    }
    argv = [*agent, project, scratch / "session"]
    done = subprocess.run(
        argv, input=json.dumps(SCRIPT), text=True, env=environment, stdout=subprocess.PIPE, check=True
    )
    *shown_to_user, told = done.stdout.splitlines()
    return Conversation(
        files={str(path.relative_to(project)) for path in project.rglob("*")},
        told="\n".join(json.loads(told)),
        shown_to_user=shown_to_user,
        payloads=[json.loads(line) for line in (home / "events.jsonl").read_text().splitlines()],
    )


def claims(conversation: Conversation) -> dict[str, bool]:
    files, told, shown_to_user, payloads = conversation
    events = [payload["hook_event_name"] for payload in payloads]
    names = {payload["tool_name"] for payload in payloads if "tool_name" in payload}
    errors = [payload["error"] for payload in payloads if payload["hook_event_name"] == "PostToolUseFailure"]
    return {
        "cc-safety-net blocks": "reset" not in files and "git reset --hard destroys" in told,
        "a cc-hooks-ts guard blocks": "deployed" not in files and "cc-hooks-ts: no deploys" in told,
        "a cchooks guard blocks": "secrets/key" not in files and "cchooks: secrets are off limits" in told,
        "hooks see Claude Code's tool names": names == {"Bash", "Write", "Agent"},
        "the start's context arrives": events[0] == "SessionStart" and "context for startup" in told,
        "the prompt's context arrives": "context for UserPromptSubmit" in told,
        "harmless calls run in parallel": {"first", "second", "notes.txt"} <= files,
        "a hook's exports reach the shell": "exported" in files,
        "the user is asked": "asked-yes" in files and "asked-no" not in files,
        "a rewrite is applied": "final" in files and "draft" not in files,
        "a result is replaced": "[redacted]" in told and "hunter2" not in told,
        "a failure is reported": len(errors) == 1 and "broken" in errors[0] and "for PostToolUseFailure" in told,
        "a subagent starts and stops": "context for SubagentStart" in told and "SubagentStop" in events,
        "a subagent is guarded": "helped" in files and "deployed-by-subagent" not in files,
        "context comes back after compaction": "PreCompact" in events and "context for compact" in told,
        "a stop is blocked until the transcript shows tests": "tested" in files and events.count("Stop") == 3,
        "the end is reported": events[-1] == "SessionEnd",
        "no hook failed": shown_to_user == [],
    }


def main(binary: Path, tools: Path) -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs published hooks, so it needs a network namespace: use `make test-frameworks`")
    agents = {
        "deepagents": [tools / "python/bin/python", tools / "tests/frameworks/run_deepagents.py"],
        "AI SDK": [tools / "node/bin/node", tools / "tests/frameworks/run_ai_sdk.mjs"],
    }
    failed = 0
    for name, agent in agents.items():
        with tempfile.TemporaryDirectory() as scratch:
            conversation = converse(binary, tools, agent, Path(scratch).resolve())
        for claim, holds in claims(conversation).items():
            print(f"{'ok' if holds else 'FAILED':7}{name}: {claim}")
            failed += not holds
        for line in conversation.shown_to_user:
            print(f"       {name} showed: {line}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()))
