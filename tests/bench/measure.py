"""Running a whole process, and taking its time and memory."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Call(NamedTuple):
    argv: list[str]
    stdin: Path
    home: Path
    exit_code: int = 0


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


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "HOOKRUN_SYSTEM_ROOT": str(home / "system"), "PATH": "/usr/local/bin:/usr/bin:/bin"}


def seconds(call: Call) -> float:
    with call.stdin.open() as stdin, open(os.devnull, "w") as nowhere:
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), to) for to, file in enumerate([stdin, nowhere, nowhere])]
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(call.argv[0], call.argv, environment(call.home), file_actions=streams), 0)
        elapsed = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) != call.exit_code:
        sys.exit(f"{call.argv} failed")
    return elapsed


def compare(first: Call, second: Call, pairs: int, second_counts: int = 1) -> tuple[float, str]:
    """Runs the two in turns, and gives the median of the pairs' ratios and each side's median time."""
    times = [(seconds(first), seconds(second) * second_counts) for _ in range(pairs)]
    left, right = (statistics.median(side) * 1000 for side in zip(*times))
    return statistics.median(one / other for one, other in times), f"{left:.2f} ms / {right:.2f} ms"


def output(call: Call) -> subprocess.CompletedProcess[bytes]:
    with call.stdin.open() as stdin:
        return subprocess.run(call.argv, stdin=stdin, env=environment(call.home), capture_output=True, check=True)


def peak_megabytes(call: Call) -> float:
    # A child's peak starts at its parent's size, so a small program must be the parent.
    stderr = output(call._replace(argv=["/usr/bin/time", "-f", "%M", *call.argv])).stderr
    return int(stderr.splitlines()[-1]) * 1024 / 1e6


def drop_from_cache(path: Path) -> None:
    """A file that was just written starts faster than it ever will once it has been read back from disk."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
