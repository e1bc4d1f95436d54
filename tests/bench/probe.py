"""What `test --probe` adds to the runs of the guard that it probes."""

import statistics
import subprocess
from collections.abc import Iterator

from measure import Call, Figure, output, seconds, write
from setups import Bench, group, guards

GUARD = """\
import json
import re
import sys

for command in re.split(r"[;&|\\n]+", json.load(sys.stdin)["tool_input"]["command"]):
    words = command.replace('"', "").split()
    short = "".join(word for word in words if re.fullmatch(r"-\\w+", word))
    deletes = "rm" in words and ("r" in short or "--recursive" in words)
    forces = "git" in words and "push" in words and ("f" in short or "--force" in words)
    if deletes or forces:
        print("That cannot be undone", file=sys.stderr)
        sys.exit(2)
"""


def probe(bench: Bench) -> Iterator[Figure]:
    home = bench.folder()
    python, guard = bench.venv / "bin/python", write(home / "guard.py", GUARD)
    probing = Call([bench.binary, "test", "--probe"], bench.small, home)

    # A first probe keeps the payloads, so that the guard can be run on the same ones by itself.
    write(home / ".claude/settings.json", guards(group("Bash", f"tee -a {home}/payloads | {python} {guard}")))
    if b"holds" not in output(probing).stdout:
        raise SystemExit("the guard refused nothing")
    runs = []
    for number, payload in enumerate((home / "payloads").read_text().splitlines()):
        run = Call([str(python), str(guard)], write(home / f"{number}.json", payload), home)
        ended = subprocess.run(run.argv, input=payload, text=True, capture_output=True, check=False)
        runs.append(run._replace(exit_code=ended.returncode))
    write(home / ".claude/settings.json", guards(group("Bash", f"{python} {guard}")))

    times = [(seconds(probing), sum(seconds(run) for run in runs)) for _ in range(15)]
    whole, alone = (statistics.median(side) * 1000 for side in zip(*times))
    ratio = statistics.median(one / other for one, other in times)
    yield Figure(f"--probe / its guard's {len(runs)} runs", ratio, f"{whole:.0f} ms / {alone:.0f} ms", at_most=1.2)
