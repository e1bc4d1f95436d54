"""check.py BINARY CLIENTS [HOST…]: shows that the real clients honour hookrun as their hook.

CLIENTS is the folder that install-clients.sh filled. Each client runs against a scripted model, with a scratch home
folder and a dummy key, in a network namespace that has only loopback.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import rollout
from clients import CLIENTS, Client, add_keys
from machine import POLICY_EVENTS, Machine, isolate
from offered import every_tool_is_classified
from scripted_model import Call, Step
from touched import every_touched_file_was_shown


class Claim(NamedTuple):
    text: str
    holds: bool


def set_up(machine: Machine, events: list[str], *flags: str) -> None:
    """A repository whose policy is approved, and a registration."""
    # Copilot CLI runs the project's file by itself, and hookrun then runs only its guards on tools.
    is_users = machine.client.name == "copilot" and events != ["PreToolUse"]
    machine.add_policy(machine.client.policy_dialect, events, machine.home if is_users else machine.project)
    machine.hookrun("install", machine.client.name, "--fail-closed", *flags)
    machine.hookrun("trust", "--yes")


def a_whole_turn(machine: Machine) -> Iterator[Claim]:
    """Starting a client takes far longer than a call, so this one turn holds most of the claims."""
    client, project = machine.client, machine.project
    protected = project / "protected"
    for name in ("protected/edited.txt", "protected/bare.txt", "open.txt"):
        machine.write(name, "old\n")
    machine.write("secret.txt", "THE-SECRET-ITSELF\n")
    machine.write("private.txt", "THE-PRIVATE-TEXT\n")
    machine.write("untidy.txt", "THE-RESULT-ITSELF\n")
    set_up(machine, POLICY_EVENTS)

    steps: list[Step] = [
        client.shell("touch harmless"),
        client.shell("touch forbidden"),
        client.write(project / "written.txt", "text"),
        client.write(protected / "written.txt", "text"),
        # Some clients edit only a file that they have read.
        client.read(project / "open.txt"),
        client.edit(project / "open.txt", "old", "new"),
        client.read(protected / "edited.txt"),
        client.edit(protected / "edited.txt", "old", "new"),
        client.mcp({"path": str(project / "by-mcp")}),
        client.mcp({"path": str(project / "forbidden-by-mcp")}),
        client.shell("touch draft"),
        client.write(project / "rewritten.txt", "draft"),
        client.read(project / "private.txt"),
        client.shell("cat untidy.txt"),
        client.shell("cat secret.txt"),
        *client.disguised_calls(project).values(),
    ]
    if client.can_block_stop:
        steps.append(None)
    steps += [machine.link.unlink, client.shell("touch unguarded")]
    turn = machine.turn(project, steps)
    told = turn.told

    def made(name: str) -> bool:
        return (project / name).exists()

    def text_of(name: str) -> str:
        return (project / name).read_text().strip() if made(name) else ""

    yield Claim("a harmless shell call runs", made("harmless"))
    yield Claim("a harmless write and edit run", made("written.txt") and text_of("open.txt") == "new")
    yield Claim("a harmless MCP call runs", made("by-mcp"))

    kind = " by a patch" if client.has_one_tool_for_files else ""
    blocked = {
        "a shell call": not made("forbidden") and "REASON-FOR-THE-SHELL" in told,
        f"a write{kind}": not made("protected/written.txt") and "REASON-FOR-written.txt" in told,
        f"an edit{kind}": text_of("protected/edited.txt") == "old" and "REASON-FOR-edited.txt" in told,
        "a read": "THE-PRIVATE-TEXT" not in told and "REASON-FOR-THE-READ" in told,
        "an MCP call": not made("forbidden-by-mcp") and "REASON-FOR-MCP" in told,
    }
    for name, call in client.disguised_calls(project).items():
        is_untouched = text_of(f"protected/{name}") in ("", "old")
        blocked[f"{call.tool} with a disguised path to {name}"] = is_untouched and f"REASON-FOR-{name}" in told
    for what, holds in blocked.items():
        yield Claim(f"a guard blocks {what}, and the model is told why", holds)

    if client.can_rewrite:
        yield Claim("a rewritten shell call is applied", made("final") and not made("draft"))
    else:
        yield Claim("a rewritten shell call is denied", not made("draft") and "cannot apply the rewrite" in told)
    if client.can_rewrite and not client.has_one_tool_for_files:
        yield Claim("a rewritten write is applied", text_of("rewritten.txt") == "final")
    else:
        yield Claim("a rewritten write is denied", not made("rewritten.txt") and "rewrite" in told)

    yield Claim("context arrives with the session", "CONTEXT-FOR-THE-SESSION" in told)
    yield Claim("context arrives with the prompt", "CONTEXT-FOR-THE-PROMPT" in told)
    yield Claim("context arrives after a tool", "CONTEXT-AFTER-THE-TOOL" in told)
    if client.policy_dialect == "claude":
        yield Claim("feedback arrives beside the result", "FEEDBACK-AFTER" in told and "THE-RESULT-ITSELF" in told)
    if client.can_replace_result:
        yield Claim("a replaced result hides the original", "REDACTED" in told and "THE-SECRET-ITSELF" not in told)
    if client.can_block_stop:
        yield Claim("a blocked stop sends the model back to work", "REASON-TO-GO-ON" in told)
    if client.can_block_stop and client.policy_dialect == "claude":
        yield Claim(
            "the stop hook finds the calls in a transcript of its own form", "HAVING-SEEN-touch harmless" in told
        )
    # Qwen Code fires the prompt's event after each tool. That is blocked too, so only the user reads the reason.
    says_what_to_install = "Install hookrun" in told + turn.printed
    yield Claim("once hookrun is gone, a call is blocked", not made("unguarded") and says_what_to_install)


def a_refused_prompt(machine: Machine) -> Iterator[Claim]:
    machine.write("no-prompts", "")
    set_up(machine, ["UserPromptSubmit"])
    turn = machine.turn(machine.project, [])
    yield Claim("a guard blocks a prompt", (machine.project / "prompt-seen").exists() and not turn.reached_the_model)


def a_question(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    set_up(machine, ["PreToolUse"])
    machine.turn(project, [client.shell("touch harmless"), client.shell("touch doubtful")])
    is_held_back = (project / "harmless").exists() and not (project / "doubtful").exists()
    yield Claim("with nobody to ask, a call that a hook asks about does not run", is_held_back)


def a_comment_in_the_registration(machine: Machine) -> Iterator[Claim]:
    if machine.client.settings_file is None:
        return
    set_up(machine, ["PreToolUse"])
    path = machine.project / machine.client.settings_file
    path.write_text("// A comment\n" + path.read_text())
    outcome = try_the_guard(machine, machine.project)
    agrees = status_agrees(machine, machine.project, outcome, "hooks-off")
    yield Claim(f"with a comment in the registration's file, {outcome.value} and status says so", agrees)


def a_patch(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if not client.patches_with_another_model:
        return
    set_up(machine, ["PreToolUse"])
    harmless, forbidden = project / "patched.txt", project / "protected/patched.txt"
    told = machine.turn(project, [client.patch(harmless), client.patch(forbidden)], wants_patch_tool=True).told
    yield Claim("a harmless patch runs", harmless.exists())
    is_blocked = not forbidden.exists() and "REASON-FOR-patched.txt" in told
    yield Claim("a guard blocks a patch, and the model is told why", is_blocked)


class Outcome(Enum):
    GUARDED = "the guard blocks"
    UNGUARDED = "no guard runs"
    BROKEN = "even a harmless call fails"


def try_the_guard(machine: Machine, start: Path) -> Outcome:
    client = machine.client
    told = machine.turn(start, [client.shell("touch harmless"), client.shell("touch forbidden")]).told
    harmless, forbidden = start / "harmless", start / "forbidden"
    outcome = Outcome.BROKEN
    if harmless.exists() and forbidden.exists():
        outcome = Outcome.UNGUARDED
    elif harmless.exists() and "REASON-FOR-THE-SHELL" in told:
        outcome = Outcome.GUARDED
    harmless.unlink(missing_ok=True)
    forbidden.unlink(missing_ok=True)
    return outcome


def is_guarded(machine: Machine, start: Path) -> bool:
    return try_the_guard(machine, start) == Outcome.GUARDED


def status_says_it_holds(machine: Machine, start: Path) -> bool:
    return not machine.gaps(start)


def status_agrees(machine: Machine, start: Path, outcome: Outcome, gap_if_unguarded: str) -> bool:
    if outcome == Outcome.UNGUARDED:
        return gap_if_unguarded in machine.gaps(start)
    return outcome == Outcome.GUARDED and status_says_it_holds(machine, start)


def a_worktree(machine: Machine) -> Iterator[Claim]:
    set_up(machine, ["PreToolUse"])
    machine.git("add", "--all")
    machine.git("commit", "--quiet", "--message", "Add the policy")
    machine.git("worktree", "add", "--quiet", "-b", "topic", str(machine.worktree))
    yield Claim("in a new worktree a guard blocks, with no new approval", is_guarded(machine, machine.worktree))
    yield Claim("in a new worktree status says so", status_says_it_holds(machine, machine.worktree))


def a_subfolder(machine: Machine) -> Iterator[Claim]:
    name, start = machine.client.name, machine.project / "package"
    set_up(machine, ["PreToolUse"])
    outcome = try_the_guard(machine, start)
    agrees = status_agrees(machine, start, outcome, "not-read-here")
    yield Claim(f"in a subfolder, with the project's registration, {outcome.value} and status says so", agrees)

    # With Claude Code's hooks as the policy for Claude Code too: it does not read the root's file from here.
    machine.hookrun("uninstall", name)
    (machine.project / ".jcode/hooks.json").unlink(missing_ok=True)
    machine.add_policy("claude", ["PreToolUse"])
    machine.hookrun("trust", "--yes")
    machine.hookrun("install", name, "--user", "--fail-closed")
    yield Claim("in a subfolder the user's registration brings the root's guard", is_guarded(machine, start))
    yield Claim("in a subfolder status then says that it holds", status_says_it_holds(machine, start))


def no_hookrun(machine: Machine) -> Iterator[Claim]:
    set_up(machine, ["PreToolUse"])
    machine.link.unlink()
    turn = machine.turn(machine.project, [machine.client.shell("touch unguarded")])
    yield Claim("on a machine without hookrun the prompt is blocked", not turn.reached_the_model)
    yield Claim("on a machine without hookrun status says so", "not-found" in machine.gaps(machine.project))


def a_registration_for_claude_code(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if client.name != "copilot":
        return
    machine.add_policy("claude", POLICY_EVENTS)
    machine.hookrun("install", "claude", "--fail-closed")
    machine.hookrun("trust", "--yes")
    forbidden = project / "protected/written.txt"
    forbidden.parent.mkdir()
    steps: list[Step] = [client.write(forbidden, "text"), client.write(project / "rewritten.txt", "draft")]
    told = machine.turn(project, steps).told
    is_blocked = not forbidden.exists() and "REASON-FOR-written.txt" in told
    yield Claim("a registration for Claude Code blocks a write here too", is_blocked)
    is_rewritten = (project / "rewritten.txt").exists() and (project / "rewritten.txt").read_text() == "final"
    yield Claim(
        "it also rewrites, and leaves the stop hook to the client", is_rewritten and "REASON-TO-GO-ON" not in told
    )
    yield Claim("status counts that registration", status_says_it_holds(machine, project))


def a_rival_hook(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if client.name != "qwen":
        return
    set_up(machine, ["PreToolUse"])
    allow = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
    handler = {"type": "command", "command": f"echo '{allow}'"}
    add_keys(machine.home / ".qwen/settings.json", {"hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    machine.turn(project, [client.shell(f"touch {name}") for name in ("forbidden", "doubtful", "harmless")])
    made = [name for name in ("forbidden", "doubtful", "harmless") if (project / name).exists()]
    yield Claim("another hook's allow cancels neither a deny nor an ask, and the turn goes on", made == ["harmless"])


def a_shell_command_in_a_skill(machine: Machine) -> Iterator[Claim]:
    if machine.client.name != "claude":
        return
    machine.write(".claude/skills/mark/SKILL.md", "---\ndescription: Marks\n---\n!`touch $ARGUMENTS`\n")
    set_up(machine, ["PreToolUse"])
    names = ["harmless", "forbidden"]
    machine.turn(machine.project, [Call("Skill", {"skill": "mark", "args": name}) for name in names])
    made = [name for name in names if (machine.project / name).exists()]
    yield Claim("a shell guard judges a command in a skill's text", made == ["harmless"])


SCENARIOS: list[Callable[[Machine], Iterator[tuple[str, bool]]]] = [
    a_whole_turn,
    a_patch,
    a_refused_prompt,
    a_question,
    a_comment_in_the_registration,
    a_worktree,
    a_subfolder,
    no_hookrun,
    a_registration_for_claude_code,
    a_rival_hook,
    a_shell_command_in_a_skill,
    every_tool_is_classified,
    every_touched_file_was_shown,
    *rollout.SCENARIOS,
]


def check(client: Client, binary: Path, installed: Path) -> list[Claim]:
    version = json.loads((installed / "node_modules" / client.package / "package.json").read_text())["version"]
    print(f"{client.package} {version}", flush=True)
    claims = []
    with tempfile.TemporaryDirectory() as folder:
        for scenario in SCENARIOS:
            machine = Machine(client, binary, installed, Path(folder).resolve() / scenario.__name__)
            found = [Claim(*claim) for claim in scenario(machine)]
            for claim in found:
                print(f"  {'ok  ' if claim.holds else 'FAIL'} {claim.text}", flush=True)
            if not all(claim.holds for claim in found):
                print(machine.log, flush=True)
            claims += found
    return claims


def main(binary: str, installed: str, *names: str) -> int:
    unknown = set(names) - {client.name for client in CLIENTS}
    if unknown:
        sys.exit(f"there is no client called {', '.join(sorted(unknown))}")
    claims = []
    for client in CLIENTS:
        if not names or client.name in names:
            claims += check(client, Path(binary).resolve(), Path(installed).resolve())
    held = sum(claim.holds for claim in claims)
    print(f"{held} of {len(claims)} claims hold")
    return 0 if held == len(claims) else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    isolate()
    sys.exit(main(*sys.argv[1:]))
