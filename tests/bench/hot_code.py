"""hot_code.py BINARY: prints the linker script that keeps the code of ordinary calls together.

BINARY is a release that has its symbols. callgrind says which functions the calls run.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from calls import patch_of
from features import PROFILE
from measure import Call, output, write
from setups import TRUE, Bench, group, guards, write_guard

HEAD = """\
/* Written by `make hot-code`. The code of ordinary calls is linked together, so that they map few pages.
   A line that is missing or matches nothing costs a page fault at most. */
SECTIONS {
  .text.hot : {
    *crt1.o(.text) *crtbegin*(.text) *libgcc_eh.a:unwind-dw2-fde*(.text) *libm*.a:s_*(.text)
    *libc.a:dl-*(.text) *libc.a:strcmp-[ae]v*(.text .text.*)"""
TAIL = """\
  }
} INSERT BEFORE .text;"""


def printed_by(*argv: object) -> str:
    return subprocess.run([str(word) for word in argv], capture_output=True, text=True, check=True).stdout


def ordinary_calls(bench: Bench) -> Iterator[Call]:
    """The cheapest comes first, so that it maps nothing that only the others need."""
    yield bench.fire()
    yield bench.fire(TRUE)

    project = bench.repository()
    write_guard(project)
    hooks = group("Bash", '"$CLAUDE_PROJECT_DIR"/guard.sh', "cat >/dev/null; echo {}")
    write(project / ".claude/settings.json", guards(hooks))
    output(bench.other(bench.binary, "trust", "--yes", "--project", project))
    approved = bench.firing(bench.scratch / "home", 2, "--project", str(project))
    yield approved
    yield approved._replace(argv=[*approved.argv, "--host", "codex"])

    home = bench.folder()
    write(home / ".claude/settings.json", {"permissions": {"deny": ["Edit(infra/**)", "Bash(rm *)"]}})
    ruled = bench.firing(home, 0)
    yield ruled
    yield ruled._replace(stdin=patch_of(bench, 2))
    yield bench.firing(bench.fire(TRUE).home, 1, "--profile", str(PROFILE), "--session", str(bench.folder()))


def functions_run(bench: Bench, call: Call) -> set[str]:
    profiles = bench.folder()
    callgrind = ["/usr/bin/env", "valgrind", "--tool=callgrind", "--demangle=no", "--show-below-main=yes"]
    output(call._replace(argv=[*callgrind, f"--callgrind-out-file={profiles}/%p", *call.argv]))
    text = "".join(path.read_text() for path in profiles.iterdir())
    return set(re.findall(r"^c?fn=\(\d+\) ([\w.$]+)", text, re.MULTILINE))


def without_hashes(symbol: str) -> str:
    """A hash changes with the compiler, and with the versions of the crates."""
    return re.sub(r"Cs\w{8,11}_", "Cs*_", re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol))


def patterns(bench: Bench) -> list[str]:
    copies = Counter(without_hashes(symbol) for symbol in printed_by("nm", "-j", bench.binary).split())
    # The C library has no section for each function, so its object files are named.
    archive = printed_by("nm", "-A", printed_by("cc", "-print-file-name=libc.a").strip())
    members = {symbol: member for member, symbol in re.findall(r":([^:\n]+):\w+ [itTW] (\S+)$", archive, re.MULTILINE)}

    lines: list[str] = []
    for call in ordinary_calls(bench):
        needed = set()
        for symbol in functions_run(bench, call):
            if symbol.startswith(("_ZN", "_R")):
                # Only the hash tells the copies of a generic function apart, and most of them are never run.
                name = without_hashes(symbol) if copies[without_hashes(symbol)] == 1 else symbol
                # This takes its jump tables along. A linker script does not take `$`.
                needed.add(f"*(.*.{name.replace('$', '?')})")
            elif symbol in members:
                # Outside valgrind, a processor may pick the EVEX version of a function in place of the AVX one.
                needed.add(f"*libc.a:{re.sub('-avx.*', '-[ae]v*', members[symbol])}(.text .text.*)")
        lines += sorted(needed.difference(lines))
    return lines


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(Path(sys.argv[1]).absolute()), Path(), Path(folder).resolve())
        os.chdir(bench.repository())
        print(HEAD, *(f"    {line}" for line in patterns(bench)), TAIL, sep="\n")
