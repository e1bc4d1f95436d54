"""hot_code.py BINARY SCRIPT: writes the linker script that keeps the functions of an ordinary call together.

BINARY is a release that has its symbols. callgrind says which functions the benchmark's calls run.
"""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Call, output, write
from setups import TRUE, Bench, group

HEAD = """\
/* The functions that an ordinary call runs, kept together so that it maps few pages. `make hot-code` writes this. */
SECTIONS {
  .text.hot : {
"""
TAIL = """\
  }
} INSERT BEFORE .text;
"""


def calls(bench: Bench) -> Iterator[Call]:
    yield bench.fire(TRUE)
    home, project = bench.scratch / "home", bench.scratch / "project"
    write(project / "guard.sh", "#!/bin/sh\nexit 0\n").chmod(0o755)
    guards = group("Bash", '"$CLAUDE_PROJECT_DIR"/guard.sh', "cat >/dev/null; echo {}")
    write(project / ".claude/settings.json", {"hooks": {"PreToolUse": [guards]}})
    output(bench.other(bench.binary, "trust", "--yes", "--project", project))
    yield bench.firing(home, 2, "--project", str(project))


def pattern(symbol: str) -> str:
    """Leaves out the hashes, which change with every build, and the `$`, which a linker script does not take."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]{8,11}_", "Cs*_", symbol).replace("$", "?")


def main(binary: Path, script: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        callgrind = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
        for call in calls(Bench(str(binary), Path(), Path(folder).resolve())):
            output(call._replace(argv=[*callgrind, *call.argv]))
        profiles = "".join(path.read_text() for path in Path().glob("callgrind.out.*"))
    patterns = sorted({pattern(symbol) for symbol in re.findall(r"^fn=((?:_ZN|_R)[^'\n]+)", profiles, re.MULTILINE)})
    if not patterns:
        sys.exit(f"{binary} has no symbols")
    script.write_text(HEAD + "".join(f"    *(.text*.{one})\n" for one in patterns) + TAIL)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
