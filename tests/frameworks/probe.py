"""probe.py BINARY TOOLS: a published guard, cc-safety-net, passes `hookrun test --probe`.

`install.sh` fills TOOLS. Start this in a network namespace that has only loopback.
"""

import json
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

# A probe also passes when it learns nothing, so the guard must be seen to refuse these.
GUARDED = {"recursive delete", "force push", "hard reset", "clean"}


def main(binary: Path, tools: Path, scratch: Path) -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs a published hook, so it needs a network namespace: use `make test-frameworks`")
    home, project = scratch / "home", scratch / "project"
    (home / ".claude").mkdir(parents=True)
    project.mkdir()
    command = shlex.join([str(tools / "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"])
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    environment = {
        "HOME": str(home),
        "HOOKRUN_SYSTEM_ROOT": str(scratch / "system"),
        "PATH": f"{tools}/node/bin:/usr/bin:/bin",
    }
    argv = [str(binary), "test", "--probe", "--format", "json"]
    done = subprocess.run(argv, cwd=project, env=environment, stdout=subprocess.PIPE, check=False)
    failed = done.returncode != 0
    for case in json.loads(done.stdout)["cases"]:
        forms = len(case["variations"])
        holds = case["passed"] and (forms > 0 or case["name"] not in GUARDED)
        print(f"{'ok' if holds else 'FAILED':7}cc-safety-net: {case['name']}, in {forms} other forms")
        for remark in case["problems"] + case["notes"]:
            print(f"       {remark}")
        failed |= not holds
    return int(failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), Path(folder).resolve()))
