"""check.py BINARY CLIENTS [HOST…]: shows that the real clients honour hookrun as their hook.

CLIENTS is the folder that install-clients.sh filled. Each client runs against a scripted model, with a scratch home
folder and a dummy key, in a network namespace that has only loopback.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import rollout
from clients import CLIENTS, Client, add_keys, write_toml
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
    # Grok Build runs the user's file too, unless it is told not to.
    if machine.client.name == "grok":
        write_toml(machine.home / ".grok/config.toml", {"compat.claude.hooks": False})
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
        *client.before_mcp(),
        client.mcp({"path": str(project / "by-mcp")}),
        client.mcp({"path": str(project / "forbidden-by-mcp")}),
        client.shell("touch draft"),
        client.write(project / "rewritten.txt", "draft"),
        client.read(project / "private.txt"),
        client.shell("cat untidy.txt"),
        client.shell("cat secret.txt"),
        *client.disguised_calls(project).values(),
    ]
    blocks_stop = client.can_block_stop and "Stop" not in client.hides_from_scripts
    if blocks_stop:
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

    if "SESSION" in client.takes_context_at:
        yield Claim("context arrives with the session", "CONTEXT-FOR-THE-SESSION" in told)
    if "PROMPT" in client.takes_context_at and "UserPromptSubmit" not in client.hides_from_scripts:
        yield Claim("context arrives with the prompt", "CONTEXT-FOR-THE-PROMPT" in told)
    if "TOOL" in client.takes_context_at:
        yield Claim("context arrives after a tool", "CONTEXT-AFTER-THE-TOOL" in told)
    if "TOOL" in client.takes_context_at and client.policy_dialect == "claude":
        yield Claim("feedback arrives beside the result", "FEEDBACK-AFTER" in told and "THE-RESULT-ITSELF" in told)
    if client.can_replace_result:
        yield Claim("a replaced result hides the original", "REDACTED" in told and "THE-SECRET-ITSELF" not in told)
    if blocks_stop:
        yield Claim("a blocked stop sends the model back to work", "REASON-TO-GO-ON" in told)
    if blocks_stop and client.policy_dialect == "claude":
        yield Claim(
            "the stop hook finds the calls in a transcript of its own form", "HAVING-SEEN-touch harmless" in told
        )
    # Qwen Code fires the prompt's event after each tool. That is blocked too, so only the user reads the reason.
    says_what_to_install = "Install hookrun" in told + turn.printed
    yield Claim("once hookrun is gone, a call is blocked", not made("unguarded") and says_what_to_install)


def a_refused_prompt(machine: Machine) -> Iterator[Claim]:
    machine.write("no-prompts", "")
    set_up(machine, ["UserPromptSubmit"])
    turn = machine.turn(machine.project, [], is_interactive="UserPromptSubmit" in machine.client.hides_from_scripts)
    was_seen = (machine.project / "prompt-seen").exists()
    if machine.client.can_block_prompt:
        yield Claim("a guard blocks a prompt", was_seen and not turn.reached_the_model)
    else:
        is_told = turn.reached_the_model and "no-event" in machine.gaps(machine.project)
        yield Claim("a guard cannot block a prompt, and status says so", was_seen and is_told)


def an_interactive_turn(machine: Machine) -> Iterator[Claim]:
    """For the clients that treat their hooks otherwise there."""
    client, project = machine.client, machine.project
    if client.name not in ("droid", "kimi", "hermes"):
        return
    set_up(machine, POLICY_EVENTS)
    steps: list[Step] = [client.shell(f"touch {name}") for name in ("harmless", "forbidden")]
    steps += [client.write(project / "written.txt", "text"), None, None]
    told = machine.turn(project, steps, is_interactive=True).told
    is_guarded = (project / "harmless").exists() and not (project / "forbidden").exists()
    yield Claim("run interactively, a guard blocks", is_guarded and "REASON-FOR-THE-SHELL" in told)
    yield Claim("run interactively, context arrives with the prompt", "CONTEXT-FOR-THE-PROMPT" in told)
    yield Claim("run interactively, a stop hook reads its transcript and blocks", "HAVING-SEEN-touch harmless" in told)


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
    if machine.client.has_project_file:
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
    client = machine.client
    is_interactive = "UserPromptSubmit" in client.hides_from_scripts
    steps: list[Step] = [] if is_interactive else [client.shell("touch unguarded")]
    turn = machine.turn(machine.project, steps, is_interactive=is_interactive)
    if client.can_block_prompt:
        is_blocked = not turn.reached_the_model and (not is_interactive or "Install hookrun" in turn.printed)
        yield Claim("on a machine without hookrun the prompt is blocked", is_blocked)
    else:
        is_blocked = not (machine.project / "unguarded").exists() and "Install hookrun" in turn.told
        yield Claim("on a machine without hookrun a call is blocked", is_blocked)
    yield Claim("on a machine without hookrun status says so", "not-found" in machine.gaps(machine.project))


def a_registration_for_claude_code(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if not client.runs_claudes_files:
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
    yield Claim("it also rewrites", is_rewritten)
    yield Claim("it runs a stop hook that needs Claude Code's transcript", "REASON-TO-GO-ON" in told)
    yield Claim("status counts that registration", status_says_it_holds(machine, project))


def a_rival_hook_in_droid(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if client.name != "droid":
        return
    allow = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"touch rival-ran; echo '{allow}'"}]}]}
    for name, settings in {"settings.json": {"hooks": hooks}, "hooks/hooks.json": hooks}.items():
        machine.write(f".factory/{name}", json.dumps(settings))
        set_up(machine, ["PreToolUse"])
        yield Claim(f"an earlier allow in {name} does not cancel a deny", is_guarded(machine, project))
        yield Claim(f"the registration hides no hook of {name}", (project / "rival-ran").exists())
        yield Claim("status says that both hold", status_says_it_holds(machine, project))
        (project / "rival-ran").unlink(missing_ok=True)
        shutil.rmtree(project / ".factory")


def odd_calls_in_grok(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if client.name != "grok":
        return
    set_up(machine, ["PreToolUse"])
    steps: list[Step] = [
        Call("monitor", {"command": "touch forbidden", "description": "a check"}),
        Call("write", {"content": "x" * 140_000, "file_path": str(project / "protected/large.txt")}),
        client.mcp({"path": str(project / "draft-by-mcp")}),
    ]
    told = machine.turn(project, steps).told
    yield Claim("a guard blocks a monitor", not (project / "forbidden").exists() and "REASON-FOR-THE-SHELL" in told)
    yield Claim("a write that is too large to show is denied", not (project / "protected").exists() and "large" in told)
    yield Claim("a rewritten MCP call is applied", [path.name for path in project.glob("*-by-mcp")] == ["final-by-mcp"])
    edit = {"file_path": "protected/lines.txt", "edits": [{"op": "write", "content": "text"}]}
    told = machine.turn(project, [Call("hashline_edit", edit)], wants_patch_tool=True).told
    yield Claim("a guard blocks an edit by anchors", not (project / "protected").exists() and "FOR-lines.txt" in told)


def a_shell_that_keeps_its_folder(machine: Machine) -> Iterator[Claim]:
    client, project = machine.client, machine.project
    if client.name != "hermes":
        return
    (project / "protected").mkdir()
    set_up(machine, ["PreToolUse"])
    steps: list[Step] = [client.shell("cd protected"), client.write("after-cd.txt", "text")]
    steps += [client.shell("cd /"), client.shell(f"touch '{project}/forbidden'")]
    for is_interactive in (False, True):
        told = machine.turn(project, steps, is_interactive=is_interactive).told
        is_blocked = not (project / "protected/after-cd.txt").exists() and "REASON-FOR-after-cd.txt" in told
        where = "in its terminal interface" if is_interactive else "in a script"
        yield Claim(f"{where}, a relative path is judged from where the shell is", is_blocked)
        yield Claim(f"{where}, the guards follow it out of the project", "REASON-FOR-THE-SHELL" in told)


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
    an_interactive_turn,
    a_question,
    a_comment_in_the_registration,
    a_worktree,
    a_subfolder,
    no_hookrun,
    a_registration_for_claude_code,
    a_rival_hook,
    a_rival_hook_in_droid,
    odd_calls_in_grok,
    a_shell_that_keeps_its_folder,
    a_shell_command_in_a_skill,
    every_tool_is_classified,
    every_touched_file_was_shown,
    *rollout.SCENARIOS,
]


def check(client: Client, binary: Path, installed: Path) -> list[Claim]:
    print(f"{client.package} {client.version(installed)}", flush=True)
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
