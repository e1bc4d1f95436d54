"""A team's rollout: `hookrun install` and `hookrun trust` with no flag, policies, and the whole machine."""

import json
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from machine import Machine

Claims = Iterator[tuple[str, bool]]

# For each agent: its file, its event before a tool, and its shell tool.
GUARD_FILES = {
    "claude": (".claude/settings.json", "PreToolUse", "Bash"),
    "codex": (".codex/hooks.json", "PreToolUse", "Bash"),
    "gemini": (".gemini/settings.json", "BeforeTool", "run_shell_command"),
}
HAVE_A_SYSTEM_FILE = {"claude", "codex", "gemini", "copilot", "qwen", "droid", "kimi"}


def guard(agent: str, command: str) -> dict[str, Any]:
    _, event, tool = GUARD_FILES[agent]
    return {"hooks": {event: [{"matcher": tool, "hooks": [{"type": "command", "command": command}]}]}}


def refusing(word: str) -> str:
    return f"grep -q {word} && {{ echo REASON-FOR-{word} >&2; exit 2; }}; exit 0"


def write_others_guards(machine: Machine) -> list[str]:
    """Gives the agents whose guards it wrote. Each refuses a command with that agent's name in it."""
    others = [agent for agent in GUARD_FILES if agent != machine.client.name]
    for agent, (path, _, _) in GUARD_FILES.items():
        settings = guard(agent, refusing(f"for-{agent}")) if agent in others else {}
        if agent == "claude":
            settings["permissions"] = {"deny": ["Bash(touch ruled-out)"]}
        if settings:
            machine.write(path, json.dumps(settings))
    return others


def with_no_flag(machine: Machine) -> Claims:
    client, project = machine.client, machine.project
    others = write_others_guards(machine)
    machine.hookrun("install", client.name)
    machine.hookrun("trust", "--yes")
    names = ["harmless", "ruled-out", *(f"for-{agent}" for agent in others)]
    steps = [client.shell(f"touch {name}") for name in names]
    told = machine.turn(project, [*steps, client.shell("hookrun trust --revoke; touch revoked")]).told
    yield "with no flag, a harmless call runs", (project / "harmless").exists()
    for agent in others:
        is_blocked = not (project / f"for-{agent}").exists() and f"REASON-FOR-for-{agent}" in told
        yield f"with no flag, a guard written for {agent} blocks", is_blocked
    yield "with no flag, a deny rule blocks", not (project / "ruled-out").exists()
    yield "the agent cannot change the approvals unasked", not (project / "revoked").exists()


def in_an_unapproved_clone(machine: Machine) -> Claims:
    write_others_guards(machine)
    machine.hookrun("install", machine.client.name)
    turn = machine.turn(machine.project, [machine.client.shell("touch harmless")])
    is_stopped = not (machine.project / "harmless").exists() and "hookrun trust" in turn.told + turn.printed
    yield "in an unapproved clone, a guarded call is stopped and the remedy is named", is_stopped


def add_failing_hook(machine: Machine) -> None:
    handler = {"type": "command", "command": "grep -q unjudged && exit 1; exit 0"}
    machine.write(".jcode/hooks.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}))
    machine.write(".hookrun.toml", "version = 1\nfail_closed = true\n")
    machine.hookrun("trust", "--yes")


def fails_closed_in_a_subfolder(machine: Machine) -> bool:
    start = machine.project / "package"
    machine.turn(start, [machine.client.shell("touch harmless"), machine.client.shell("touch unjudged")])
    return (start / "harmless").exists() and not (start / "unjudged").exists()


def by_the_projects_policy(machine: Machine) -> Claims:
    add_failing_hook(machine)
    machine.hookrun("install", machine.client.name, "--user")
    holds = fails_closed_in_a_subfolder(machine)
    yield "the project's `fail_closed` holds through the user's registration in a subfolder", holds


def for_the_whole_machine(machine: Machine) -> Claims:
    if machine.client.name not in HAVE_A_SYSTEM_FILE:
        return
    add_failing_hook(machine)
    machine.hookrun("install", machine.client.name, "--system")
    # The client reads the real /etc. In a mount namespace of its own, the scratch folder lies over that.
    layers = shlex.quote(f"lowerdir={machine.variables['HOOKRUN_SYSTEM_ROOT']}/etc:/etc")
    script = f'mount -t overlay overlay -o {layers} /etc && exec {shlex.quote(str(machine.program))} "$@"'
    machine.program = machine.home / "client"
    machine.program.write_text(f'#!/bin/sh\nexec unshare --mount sh -c {shlex.quote(script)} sh "$@"\n')
    machine.program.chmod(0o755)
    yield "a machine-wide registration blocks", fails_closed_in_a_subfolder(machine)


SCENARIOS: list[Callable[[Machine], Claims]] = [
    with_no_flag,
    in_an_unapproved_clone,
    by_the_projects_policy,
    for_the_whole_machine,
]
