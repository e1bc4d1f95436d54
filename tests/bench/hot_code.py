"""hot_code.py write BINARY SCRIPT | check BINARY: the linker script that keeps the code of ordinary calls together.

Each page of the program that a call touches costs a page fault. callgrind says which instructions the calls run.
`write` needs a release that has its symbols. `check` takes the one that is shipped, and fails if the script is stale.
"""

import bisect
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from features import PROFILE
from measure import Call, output, write
from setups import TRUE, Bench, group, guards, write_guard

SECTION = ".text.hot"
LEAST_SHARE_INSIDE = 0.9
HEAD = f"""\
/* The code of ordinary calls, kept together so that they map few pages. `make hot-code` writes this file, and
   `make check-hot-code` fails when it is stale. */
SECTIONS {{
  {SECTION} : {{
"""
TAIL = """\
  }
} INSERT BEFORE .text;
"""
# Code that runs before `main`, and that comes from other libraries or is skipped under valgrind.
START_UP = [
    "*crt1.o(.text)",
    "*libgcc_eh.a:unwind-dw2-fde*(.text)",
    "*libm*.a:s_*(.text)",
    "*libc.a:dl-object.o(.text)",
    "*libc.a:dl-setup_hash.o(.text)",
    "*libc.a:dl-lookup.o(.text)",
    "*libc.a:strcmp-[ae]v*(.text .text.*)",
]


class Function(NamedTuple):
    address: int
    symbol: str


def printed_by(*argv: object) -> str:
    return subprocess.run([str(word) for word in argv], capture_output=True, text=True, check=True).stdout


def calls(bench: Bench) -> Iterator[Call]:
    """The cheapest comes first, so that it maps nothing that only the others need."""
    yield bench.fire()
    plain = bench.fire(TRUE)
    yield plain

    project = bench.repository()
    write_guard(project)
    hooks = group("Bash", '"$CLAUDE_PROJECT_DIR"/guard.sh', "cat >/dev/null; echo {}")
    write(project / ".claude/settings.json", guards(hooks))
    output(bench.other(bench.binary, "trust", "--yes", "--project", project))
    approved = bench.firing(bench.scratch / "home", 2, "--project", str(project))
    yield approved
    yield approved._replace(argv=[*approved.argv, "--host", "codex", "--fail-closed"])

    yield bench.firing(plain.home, 1, "--profile", str(PROFILE))
    yield bench.firing(plain.home, 1, "--record")
    yield bench.firing(plain.home, 1, "--session", str(bench.folder() / "session"))


def addresses_run(binary: Path) -> list[set[int]]:
    """For each call, the addresses of the instructions that it runs."""
    callgrind = ["/usr/bin/env", "valgrind", "--tool=callgrind", "--dump-instr=yes", "--compress-pos=no"]
    addresses = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(binary), Path(), Path(folder).resolve())
        os.chdir(bench.repository())
        for call in calls(bench):
            profiles = bench.folder()
            output(call._replace(argv=[*callgrind, f"--callgrind-out-file={profiles}/%p", *call.argv]))
            text = "".join(path.read_text() for path in profiles.iterdir())
            addresses.append({int(found, 16) for found in re.findall(r"^0x(\w+)", text, re.MULTILINE)})
    return addresses


def functions_in(binary: Path) -> list[Function]:
    listed = re.findall(r"^(\w+) [itTW] (\S+)$", printed_by("nm", binary), re.MULTILINE)
    return sorted(Function(int(address, 16), symbol) for address, symbol in listed)


def c_library_members() -> dict[str, str]:
    """For each function of the C library, its object file. Those have no section for each function."""
    archive = printed_by("cc", "-print-file-name=libc.a").strip()
    listed = re.findall(r":([^:\n]+):\w+ [itTW] (\S+)$", printed_by("nm", "-A", archive), re.MULTILINE)
    return {symbol: member for member, symbol in listed}


def without_hashes(symbol: str) -> str:
    """A hash changes with the compiler, and with the versions of the crates."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]{8,11}_", "Cs*_", symbol)


def write_script(binary: Path, script: Path) -> None:
    functions = functions_in(binary)
    if not functions:
        sys.exit(f"{binary} has no symbols")
    starts = [function.address for function in functions]
    copies = Counter(without_hashes(function.symbol) for function in functions)
    members = c_library_members()

    lines = list(START_UP)
    for addresses in addresses_run(binary):
        needed = set()
        for symbol in {functions[bisect.bisect_right(starts, address) - 1].symbol for address in addresses}:
            if symbol.startswith(("_ZN", "_R")):
                # Only the hash tells the copies of a generic function apart, and most of them are never run.
                name = symbol if copies[without_hashes(symbol)] > 1 else without_hashes(symbol)
                # This takes its jump tables along. A linker script does not take `$`.
                needed.add(f"*(.*.{name.replace('$', '?')})")
            elif symbol in members:
                # Outside valgrind, a processor may pick the EVEX version of a function in place of the AVX one.
                member = re.sub(r"-avx.*", "-[ae]v*", members[symbol])
                needed.add(f"*libc.a:{member}(.text .text.*)")
        lines += sorted(needed.difference(lines))
    script.write_text(HEAD + "".join(f"    {line}\n" for line in lines) + TAIL)


def check(binary: Path) -> None:
    section = re.search(rf" {re.escape(SECTION)} +PROGBITS +(\w+) \w+ (\w+)", printed_by("readelf", "-SW", binary))
    if section is None:
        sys.exit(f"{binary} was linked without the script, which needs GNU ld")
    start, size = int(section[1], 16), int(section[2], 16)
    addresses = set().union(*addresses_run(binary))
    share = sum(start <= address < start + size for address in addresses) / len(addresses)
    print(f"{share:.0%} of the instructions that ordinary calls run are in {SECTION}")
    if share < LEAST_SHARE_INSIDE:
        sys.exit("the linker script is stale: run `make hot-code`")


if __name__ == "__main__":
    paths = [Path(argument).absolute() for argument in sys.argv[2:]]
    if sys.argv[1:2] == ["write"] and len(paths) == 2:
        write_script(paths[0], paths[1])
    elif sys.argv[1:2] == ["check"] and len(paths) == 1:
        check(paths[0])
    else:
        sys.exit(__doc__)
