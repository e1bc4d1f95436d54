"""A scratch machine for one client: a home folder, a repository with a policy, and hookrun on PATH."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clients import Client, Setting
from scripted_model import Call, Json, Script, Step, serving

POLICY = Path(__file__).resolve().with_name("policy.py")
POLICY_FILES = {"claude": ".claude/settings.json", "jcode": ".jcode/hooks.json"}
POLICY_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
# Only a hang comes near this.
SECONDS_FOR_A_RUN = 600


def isolate() -> None:
    """Starts this program again in a network namespace of its own, unless it is in one."""
    if os.environ.get("HOOKRUN_CHECK_IS_ISOLATED") is None:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--net", *as_root, sys.executable, "-B", *sys.argv]
        os.execvpe("unshare", command, {**os.environ, "HOOKRUN_CHECK_IS_ISOLATED": "1"})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@dataclass
class Turn:
    told: str
    """All that the model was sent."""
    reached_the_model: bool
    printed: str


class Machine:
    def __init__(self, client: Client, binary: Path, installed: Path, scratch: Path) -> None:
        """`installed` is the folder that holds the clients."""
        self.client = client
        self.binary = binary
        self.program = installed / "node_modules/.bin" / client.name
        self.home = scratch / "home"
        self.project = scratch / "my app"
        self.worktree = scratch / "worktree"
        self.link = scratch / "bin/hookrun"
        self.log = ""

        for folder in (self.home / "tmp", self.project / "package", self.link.parent):
            folder.mkdir(parents=True)
        self.link.symlink_to(binary)
        self.variables = {
            "PATH": f"{self.link.parent}:{installed / 'node/bin'}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "HOOKRUN_SYSTEM_ROOT": str(scratch / "system"),
            # Some clients unpack themselves here, which is slow.
            "XDG_CACHE_HOME": str(scratch.parent / "cache"),
        }
        self.git("init", "--quiet")

    def git(self, *arguments: str) -> None:
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *author, *arguments], cwd=self.project, env=self.variables, check=True)

    def hookrun(self, *arguments: str) -> None:
        command = [str(self.binary), *arguments]
        subprocess.run(command, cwd=self.project, env=self.variables, check=True, stdout=subprocess.DEVNULL)

    def write(self, name: str, text: str) -> None:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def add_policy(self, dialect: str, events: list[str], folder: Path = Path()) -> None:
        handler = {"type": "command", "command": shlex.join([sys.executable, "-IS", str(POLICY), dialect])}
        hooks = {event: [{"hooks": [handler]}] for event in events}
        self.write(str(folder / POLICY_FILES[dialect]), json.dumps({"hooks": hooks}))

    def add_spy(self, name: str) -> None:
        """Writes a file with a guard that refuses nothing, and keeps what hookrun shows it for `take_seen`."""
        (self.home / "seen").mkdir()
        command = '[ -z "$HOOKRUN_DEPTH" ] || cat > "$(mktemp "$HOME/seen/XXXXXX")"'
        self.write(name, json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}}))

    def take_seen(self) -> list[Json]:
        seen = []
        for path in (self.home / "seen").iterdir():
            seen.append(json.loads(path.read_text()))
            path.unlink()
        return seen

    def gaps(self, start: Path) -> set[str]:
        """The codes that `hookrun status` gives for this client, started in `start`."""
        command = [str(self.binary), "status", self.client.name, "--format", "json"]
        done = subprocess.run(command, cwd=start, env=self.variables, capture_output=True, text=True)
        self.log += f"status in {start}: {done.stdout}{done.stderr}"
        [agent] = json.loads(done.stdout)["agents"]
        return {gap["code"] for gap in agent["gaps"]}

    def turn(
        self, start: Path, steps: list[Step], wants_patch_tool: bool = False, wants_every_tool: bool = False
    ) -> Turn:
        """Runs the client once, with the model following `steps`."""
        script = Script(list(steps))
        needs_mcp_server = any(isinstance(step, Call) and step.tool == self.client.mcp({}).tool for step in steps)
        # A daemon of the client's could hold a pipe open, so the output goes to a file.
        with serving(script) as url, tempfile.TemporaryFile("w+", errors="replace") as output:
            setting = Setting(
                self.home, [self.project, self.worktree], url, wants_patch_tool, needs_mcp_server, wants_every_tool
            )
            prepared = self.client.prepare(setting)
            with subprocess.Popen(
                [str(self.program), *prepared.arguments],
                cwd=start,
                env={**self.variables, "PWD": str(start), **prepared.variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ) as process:
                try:
                    process.wait(SECONDS_FOR_A_RUN)
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            printed = output.read()

        for request in script.requests:
            conversation = request.get("messages") or request.get("input") or request["contents"]
            self.log += f"The model was sent: …{json.dumps(conversation[-1])[-300:]}\n"
        self.log += f"The client printed: {printed[-1000:]}\n"
        return Turn(json.dumps(script.requests), bool(script.requests), printed)
