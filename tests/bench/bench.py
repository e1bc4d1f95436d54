"""bench.py BINARY VENV: whole-process times and peak memory. VENV holds prek, lefthook and agnix.

The two sides of a ratio run in turns, and the figure is the median of the pairs' ratios. Exits 1 if a bound is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TRUE = "/bin/true"
IDLE_MATCHERS = ["Edit|Write", r"^mcp__\w+__write.*$", "Notebook.*", "Read"]
PYTHON_RUNNER = """
import json, re, subprocess, sys
payload = sys.stdin.read()
tool = json.loads(payload)["tool_name"]
for group in json.load(open(sys.argv[1]))["hooks"]["PreToolUse"]:
    for hook in group["hooks"] if re.search(group["matcher"], tool) else []:
        subprocess.run(hook["command"], shell=True, input=payload, text=True, capture_output=True, timeout=60)
"""


class Call(NamedTuple):
    argv: list[str]
    stdin: Path
    home: Path


class Figure(NamedTuple):
    name: str
    value: float
    detail: str
    at_most: float = float("inf")
    at_least: float = 0


def write(path: Path, content: object) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def group(matcher: str, *commands: str) -> dict[str, object]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command} for command in commands]}


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "HOOKRUN_SYSTEM_ROOT": str(home / "system"), "PATH": "/usr/local/bin:/usr/bin:/bin"}


def seconds(call: Call) -> float:
    with call.stdin.open() as stdin, open(os.devnull, "w") as nowhere:
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), to) for to, file in enumerate([stdin, nowhere, nowhere])]
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(call.argv[0], call.argv, environment(call.home), file_actions=streams), 0)
        elapsed = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{call.argv} failed")
    return elapsed


def compare(first: Call, second: Call, pairs: int, second_counts: int = 1) -> tuple[float, str]:
    times = [(seconds(first), seconds(second) * second_counts) for _ in range(pairs)]
    left, right = (statistics.median(side) * 1000 for side in zip(*times))
    return statistics.median(one / other for one, other in times), f"{left:.2f} ms / {right:.2f} ms"


def output(call: Call) -> subprocess.CompletedProcess[bytes]:
    with call.stdin.open() as stdin:
        return subprocess.run(call.argv, stdin=stdin, env=environment(call.home), capture_output=True, check=True)


def peak_megabytes(call: Call) -> float:
    # A child's peak starts at its parent's size, so a small program must be the parent.
    kibibytes = output(call._replace(argv=["/usr/bin/time", "-f", "%M", *call.argv])).stderr
    return int(kibibytes) * 1024 / 1e6


class Bench:
    def __init__(self, binary: str, venv: Path, scratch: Path) -> None:
        self.binary, self.venv, self.scratch = binary, venv, scratch
        self.small = self.payload(2)

    def payload(self, size: int) -> Path:
        return write(self.scratch / f"{size}.json", {"tool_name": "Bash", "tool_input": {"command": "x" * size}})

    def other(self, *argv: object) -> Call:
        return Call([str(word) for word in argv], self.small, self.scratch / "home")

    def firing(self, home: Path, runs: int, *flags: str) -> Call:
        """Checks that the call runs its hooks, since one that skipped them would look fast."""
        call = Call([self.binary, "fire", "PreToolUse", *flags], self.small, home)
        if [hook["outcome"] for hook in json.loads(output(call).stdout)["hooks"]] != ["ok"] * runs:
            sys.exit(f"the hooks in {home} did not run")
        return call

    def fire(self, *matching: str, total: int = 20) -> Call:
        """A call in a home with `total` hooks in three dialects, of which `matching` run."""
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        idle = [group(IDLE_MATCHERS[n % 4], f"{TRUE} {n}") for n in range(total - 2 - len(matching))]
        before, after = idle[: len(idle) // 2] + [group("Bash", *matching)], idle[len(idle) // 2 :]
        write(home / ".claurst/settings.json", {"hooks": {"PreToolUse": before, "PostToolUse": after}})
        write(home / ".agents/hooks.json", {"hooks": {"PreToolUse": [group("write_file", TRUE)]}})
        write(home / ".jan/config.toml", f'[[hooks]]\nevent = "PreToolUse"\nmatcher = "*write*"\ncommand = "{TRUE}"\n')
        return self.firing(home, len(matching))

    def against_the_floor(self) -> Iterator[Figure]:
        # The `:` keeps a shell that would exec its last command from doing so.
        shell, big = self.other("/bin/sh", "-c", f"{TRUE}; :"), self.payload(10_000_000)
        yield Figure("No hook matches / /bin/true", *compare(self.fire(), self.other(TRUE), 1000), at_most=1.6)
        yield Figure("One hook / sh -c of it", *compare(self.fire(TRUE), shell, 1000), at_most=1.5)
        five = self.fire(*(f"{TRUE} {name}" for name in "abcde"))
        yield Figure("Five hooks / five sh -c", *compare(five, shell, 400, second_counts=5), at_most=1.05)
        ours, piped = (
            call._replace(stdin=big) for call in (self.fire("wc -c"), self.other("/bin/sh", "-c", "cat | wc -c"))
        )
        yield Figure("10 MB payload / cat into the hook", *compare(ours, piped, 61), at_most=3.3)
        yield Figure("2,000 hooks / 200", *compare(self.fire(total=2000), self.fire(total=200), 101), at_most=7)

    def memory(self) -> Iterator[Figure]:
        yield Figure("Peak memory, MB", peak_megabytes(self.fire(TRUE)), "one hook", at_most=8)
        peak = peak_megabytes(self.fire("wc -c")._replace(stdin=self.payload(60_000_000)))
        yield Figure("Peak memory / a 60 MB payload", peak / 60, f"{peak:.0f} MB", at_most=3)

    def approval(self) -> Iterator[Figure]:
        """The same script, as an approved hook of one project and as the user's hook in another."""
        project, home = self.scratch / "approved", self.scratch / "user"
        script = write(project / "guard.sh", "#!/bin/sh\nexit 0\n")
        script.chmod(0o755)
        for folder in (project, home):
            write(folder / ".jcode/hooks.json", {"hooks": {"PreToolUse": [group("Bash", str(script))]}})
        output(self.other(self.binary, "trust", "--yes", "--project", project))
        approved = self.firing(self.scratch / "home", 1, "--project", str(project))
        users = self.firing(home, 1, "--project", os.getcwd())
        yield Figure("Approved project hook / a user's", *compare(approved, users, 1000), at_most=1.15)

    def against_others(self) -> Iterator[Figure]:
        hook = {
            "id": "x",
            "name": "x",
            "entry": TRUE,
            "language": "system",
            "always_run": True,
            "pass_filenames": False,
        }
        write(Path(".pre-commit-config.yaml"), {"repos": [{"repo": "local", "hooks": [hook]}]})
        write(Path("lefthook.yml"), {"check": {"commands": {"x": {"run": TRUE}}}})
        output(self.other("/usr/bin/env", "git", "add", "."))
        # The package's launcher starts Python first, which would flatter hookrun.
        machine = {"aarch64": "arm64"}.get(os.uname().machine, os.uname().machine)
        lefthook = next(self.venv.glob(f"lib/*/site-packages/lefthook/bin/lefthook-{sys.platform}-{machine}/lefthook"))
        ours = self.fire(TRUE)
        others = {
            "prek": self.other(self.venv / "bin/prek", "run"),
            "lefthook": self.other(lefthook, "run", "check", "--no-auto-install"),
            "A Python runner": self.other(sys.executable, "-c", PYTHON_RUNNER, ours.home / ".claurst/settings.json"),
        }
        for name, call in others.items():
            yield Figure(f"{name} / hookrun", *compare(call, ours, 101), at_least=4)

    def validate(self) -> Iterator[Figure]:
        write(Path("guard.sh"), "#!/bin/sh\nexit 0\n").chmod(0o755)
        guard = '"$CLAUDE_PROJECT_DIR"/guard.sh'
        hooks = {
            event: [group(tool, guard) for tool in ("Bash", "Edit|Write")] for event in ("PreToolUse", "PostToolUse")
        }
        write(Path(".claude/settings.json"), {"hooks": hooks})
        linter = self.other(self.venv / "bin/agnix", ".")
        yield Figure("agnix / hookrun validate", *compare(linter, self.other(self.binary, "validate"), 101), at_least=1)


def drop_from_cache(path: Path) -> None:
    """A file that was just written starts faster than it ever will once it has been read back from disk."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main() -> int:
    binary, venv = (Path(argument).absolute() for argument in sys.argv[1:])
    drop_from_cache(binary)
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(binary), venv, Path(folder).resolve())
        output(bench.other("/usr/bin/env", "git", "init", "--quiet", bench.scratch / "project"))
        os.chdir(bench.scratch / "project")
        for figures in (bench.against_the_floor, bench.memory, bench.approval, bench.against_others, bench.validate):
            for name, value, detail, at_most, at_least in figures():
                holds = at_least <= value <= at_most
                bound = f"at least {at_least}" if at_least else f"at most {at_most}"
                print(f"{name:36}{value:7.2f}  {bound:14}{detail:24}{'' if holds else 'MISSED'}", flush=True)
                missed += not holds
    print("prek and lefthook also do git work on every run.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
