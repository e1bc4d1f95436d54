"""The homes, projects and payloads that the figures are taken in."""

import json
import sys
import tempfile
from pathlib import Path

from measure import Call, output, write

TRUE = "/bin/true"
IDLE_MATCHERS = ["Edit|Write", r"^mcp__\w+__write.*$", "Notebook.*", "Read"]


def group(matcher: str, *commands: str) -> dict[str, object]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command} for command in commands]}


def guards(*groups: object) -> dict[str, object]:
    return {"hooks": {"PreToolUse": list(groups)}}


def write_guard(project: Path) -> Path:
    script = write(project / "guard.sh", "#!/bin/sh\nexit 0\n")
    script.chmod(0o755)
    return script


class Bench:
    def __init__(self, binary: str, tools: Path, scratch: Path) -> None:
        self.binary = binary
        self.tools = tools
        self.venv = tools / "python"
        self.scratch = scratch
        self.small = self.payload("Bash", command="ls")
        (scratch / "home").mkdir()

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def payload(self, tool: str, **tool_input: object) -> Path:
        return write(self.folder() / "payload.json", {"tool_name": tool, "tool_input": tool_input})

    def other(self, *argv: object) -> Call:
        return Call([str(word) for word in argv], self.small, self.scratch / "home")

    def git(self, project: Path, *words: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        output(self.other("/usr/bin/env", "git", "-C", project, *identity, *words))

    def repository(self) -> Path:
        project = self.folder()
        self.git(project, "init", "--quiet")
        return project

    def firing(self, home: Path, runs: int, *flags: str) -> Call:
        """Checks that the call runs its hooks, since one that skipped them would look fast."""
        call = Call([self.binary, "fire", "PreToolUse", *flags], self.small, home)
        if [hook["outcome"] for hook in json.loads(output(call).stdout)["hooks"]] != ["ok"] * runs:
            sys.exit(f"the hooks in {home} did not run")
        return call

    def fire(self, *matching: str, total: int = 20) -> Call:
        """A call in a home with `total` hooks in three dialects, of which `matching` run."""
        home = self.folder()
        idle = [group(IDLE_MATCHERS[n % 4], f"{TRUE} {n}") for n in range(total - 2 - len(matching))]
        before = idle[: len(idle) // 2] + [group("Bash", *matching)]
        after = idle[len(idle) // 2 :]
        write(home / ".claurst/settings.json", {"hooks": {"PreToolUse": before, "PostToolUse": after}})
        write(home / ".agents/hooks.json", guards(group("write_file", TRUE)))
        write(home / ".jan/config.toml", f'[[hooks]]\nevent = "PreToolUse"\nmatcher = "*write*"\ncommand = "{TRUE}"\n')
        return self.firing(home, len(matching))
