"""A scratch machine for one client: a home folder, a repository with a policy, and hookrun on PATH."""

import json
import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from clients import Client, Setting
from scripted_model import Call, Json, Script, Step, serving

POLICY = Path(__file__).resolve().with_name("policy.py")
POLICY_FILES = {"claude": ".claude/settings.json", "jcode": ".jcode/hooks.json"}
POLICY_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
# Only a hang comes near this.
SECONDS_FOR_A_RUN = 600
SECONDS_IN_A_TERMINAL = 120
SECONDS_OF_REST = 8


def isolate() -> None:
    """Starts this program again in a network namespace of its own, unless it is in one."""
    if os.environ.get("HOOKRUN_CHECK_IS_ISOLATED") is None:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--net", *as_root, sys.executable, "-B", *sys.argv]
        os.execvpe("unshare", command, {**os.environ, "HOOKRUN_CHECK_IS_ISOLATED": "1"})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextmanager
def started(
    command: list[str], folder: Path, variables: dict[str, str], stdin: int, output: int
) -> Iterator[subprocess.Popen[bytes]]:
    """Afterwards nothing of the client is left running."""
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdin=stdin, stdout=output, stderr=output, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run_to_its_end(command: list[str], folder: Path, variables: dict[str, str]) -> str:
    # A daemon of the client's could hold a pipe open, so the output goes to a file.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with started(command, folder, variables, subprocess.DEVNULL, output.fileno()) as process:
            process.wait(SECONDS_FOR_A_RUN)
        output.seek(0)
        return output.read()


def run_in_terminal(
    command: list[str], folder: Path, variables: dict[str, str], typed: list[str], has_steps: Callable[[], bool]
) -> str:
    """Such a client never ends. It is done when it is at rest, with nothing left to type or for the model to say."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(ours, (50, 200))
    screen, to_type, deadline = b"", list(typed), time.monotonic() + SECONDS_IN_A_TERMINAL
    with started(command, folder, {**variables, "TERM": "xterm-256color"}, theirs, theirs):
        while time.monotonic() < deadline:
            if select.select([ours], [], [], SECONDS_OF_REST)[0]:
                screen += os.read(ours, 1 << 16)
            elif to_type:
                os.write(ours, to_type.pop(0).encode())
            elif screen and not has_steps():
                break
    os.close(ours)
    os.close(theirs)
    return screen.decode(errors="replace")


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
        self.program = installed / client.programs / client.name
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
        self,
        start: Path,
        steps: list[Step],
        wants_patch_tool: bool = False,
        wants_every_tool: bool = False,
        is_interactive: bool = False,
    ) -> Turn:
        """Runs the client once, with the model following `steps`."""
        script = Script(list(steps))
        needs_mcp_server = any(isinstance(step, Call) and step.tool == self.client.mcp({}).tool for step in steps)
        with serving(script) as url:
            folders = [self.project, self.worktree]
            setting = Setting(
                self.home, folders, url, wants_patch_tool, needs_mcp_server, wants_every_tool, is_interactive
            )
            prepared = self.client.prepare(setting)
            command = [str(self.program), *prepared.arguments]
            variables = {**self.variables, "PWD": str(start), **prepared.variables}
            if prepared.typed is None:
                printed = run_to_its_end(command, start, variables)
            else:
                printed = run_in_terminal(command, start, variables, prepared.typed, lambda: bool(script.steps))

        for request in script.requests:
            conversation = request.get("messages") or request.get("input") or request["contents"]
            self.log += f"The model was sent: …{json.dumps(conversation[-1])[-300:]}\n"
        self.log += f"The client printed: {printed[-1000:]}\n"
        return Turn(json.dumps(script.requests), bool(script.requests), printed)
