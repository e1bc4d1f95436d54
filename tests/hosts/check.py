"""check.py BINARY CLIENTS [DRIVER]: shows that the real clients honour hookrun as their hook.

CLIENTS is the npm prefix that holds them. DRIVER is a program with the interface of drive.py, which is the default.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HOSTS = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "gemini": "@google/gemini-cli"}
# The hooks are jcode's, which is none of the hosts. Each speaks only when the call has its word.
ANSWERS: dict[str, dict[str, dict[str, object]]] = {
    "UserPromptSubmit": {"*": {"additionalContext": "CONTEXT-FOR-THE-PROMPT"}},
    "PreToolUse": {
        "*forbidden*": {"permissionDecision": "deny", "permissionDecisionReason": "REASON-FOR-THE-DENY"},
        "*draft*": {"updatedInput": {"command": "touch final"}},
    },
    "PostToolUse": {"*harmless*": {"additionalContext": "CONTEXT-AFTER-THE-TOOL"}},
}
STOP = "grep -q stop_hook_active || { echo REASON-TO-GO-ON >&2; exit 2; }"


def hook(answers: dict[str, dict[str, object]]) -> str:
    say = {when: shlex.quote(json.dumps({"hookSpecificOutput": fields})) for when, fields in answers.items()}
    return f"case $(cat) in {' '.join(f'{when}) echo {text} ;;' for when, text in say.items())} esac"


class Host:
    def __init__(self, name: str, binary: Path, clients: Path, driver: list[str]) -> None:
        self.name, self.binary, self.driver = name, binary, driver
        modules = clients / "node_modules"
        self.version = json.loads((modules / HOSTS[name] / "package.json").read_text())["version"]
        # Claude Code's launcher is made by an install script, which npm may not have run.
        native = sorted(modules.glob(f"{HOSTS[name]}-{sys.platform}-*/claude"))
        self.client = native[0] if native else modules / ".bin" / name

    def shell(self, command: str) -> tuple[str, str]:
        tool = {"claude": "Bash", "codex": "exec_command", "gemini": "run_shell_command"}[self.name]
        return tool, json.dumps({"cmd" if self.name == "codex" else "command": command})

    def write(self, name: str) -> tuple[str, str]:
        if self.name == "codex":
            return "apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+text\n*** End Patch\n"
        tool = "Write" if self.name == "claude" else "write_file"
        return tool, json.dumps({"file_path": f"PROJECT/{name}", "content": "text"})

    def turn(self, call: tuple[str, str], break_hookrun: bool = False) -> tuple[list[str], str]:
        """Gives the files that the turn made, and all that the model was sent."""
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            project = scratch / "project"
            (project / ".jcode").mkdir(parents=True)
            commands = {"Stop": STOP, **{event: hook(answers) for event, answers in ANSWERS.items()}}
            hooks = {event: [{"hooks": [{"command": command}]}] for event, command in commands.items()}
            (project / ".jcode/hooks.json").write_text(json.dumps({"hooks": hooks}))
            install = [str(self.binary), "install", self.name, "--trust-project", "--dialect", "jcode"]
            environment = {"HOME": folder, "HOOKRUN_SYSTEM_ROOT": folder}
            subprocess.run(install, cwd=project, env=environment, check=True, stdout=subprocess.DEVNULL)
            if break_hookrun:
                [settings] = (project / f".{self.name}").iterdir()
                settings.write_text(re.sub(r'(?= (PreToolUse|BeforeTool)")', " --config absent", settings.read_text()))
            arguments = [self.name, str(self.client), str(project), call[0], call[1].replace("PROJECT", str(project))]
            done = subprocess.run([*self.driver, *arguments], capture_output=True, text=True, check=True)
            return [name for name in os.listdir(project) if not name.startswith(".")], done.stdout

    def claims(self) -> Iterator[tuple[str, bool]]:
        made, sent = self.turn(self.shell("touch harmless"))
        yield "a harmless shell call runs", made == ["harmless"]
        yield "context arrives with the prompt", "CONTEXT-FOR-THE-PROMPT" in sent
        yield "context arrives after the tool", "CONTEXT-AFTER-THE-TOOL" in sent
        yield "a blocked stop sends the model back to work", "REASON-TO-GO-ON" in sent
        yield "a harmless write runs", self.turn(self.write("harmless"))[0] == ["harmless"]
        for what, call in [("shell call", self.shell("touch forbidden")), ("write", self.write("forbidden"))]:
            made, sent = self.turn(call)
            yield f"a guard blocks a {what}, and the model is told why", not made and "REASON-FOR-THE-DENY" in sent
        yield "a rewrite is applied", self.turn(self.shell("touch draft"))[0] == ["final"]
        made, sent = self.turn(self.shell("touch harmless"), break_hookrun=True)
        yield "hookrun's own failure blocks", not made and "hookrun could not run the hooks" in sent


def main(binary: str, clients: str, *driver: str) -> int:
    failed = 0
    default = [sys.executable, str(Path(__file__).with_name("drive.py"))]
    for name in HOSTS:
        host = Host(name, Path(binary).absolute(), Path(clients).absolute(), list(driver) or default)
        print(f"{HOSTS[name]} {host.version}")
        for claim, holds in host.claims():
            print(f"  {'ok  ' if holds else 'FAIL'} {claim}", flush=True)
            failed += not holds
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
