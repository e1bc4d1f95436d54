"""What a call costs, against the least that it could."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Call, Figure, compare, output, peak_megabytes, write
from setups import TRUE, Bench, group, guards, write_guard


def floor(bench: Bench) -> Iterator[Figure]:
    # The `:` keeps a shell that would exec its last command from doing so.
    needs_shell = f"{TRUE}; :"
    shell = bench.other("/bin/sh", "-c", needs_shell)
    yield Figure("No hook matches / /bin/true", *compare(bench.fire(), bench.other(TRUE), 1000), at_most=1.6)
    yield Figure("One plain hook / sh -c of it", *compare(bench.fire(TRUE), shell, 1000), at_most=1.5)
    yield Figure("One shell hook / sh -c of it", *compare(bench.fire(needs_shell), shell, 1000), at_most=2.1)

    five = bench.fire(*(f"{TRUE} {name}" for name in "abcde"))
    yield Figure("Five hooks / five sh -c", *compare(five, shell, 400, second_counts=5), at_most=1.05)

    big = bench.payload("Bash", command="x" * 10_000_000)
    ours = bench.fire("wc -c")._replace(stdin=big)
    piped = bench.other("/bin/sh", "-c", "cat | wc -c")._replace(stdin=big)
    yield Figure("10 MB payload / cat into the hook", *compare(ours, piped, 61), at_most=2)
    yield Figure("2,000 hooks / 200", *compare(bench.fire(total=2000), bench.fire(total=200), 101), at_most=4)


def agents(bench: Bench) -> Iterator[Figure]:
    """Each guard is another command, since hookrun would run a twin only once."""
    one, five = bench.folder(), bench.folder()
    for home in (one, five):
        write(home / ".claude/settings.json", guards(group("Bash", "sleep 0.1")))
    write(five / ".codex/hooks.json", guards(group("Bash", "sleep 0.10")))
    write(five / ".gemini/settings.json", {"hooks": {"BeforeTool": [group("run_shell_command", "sleep 0.100")]}})
    write(five / ".qwen/settings.json", guards(group("run_shell_command", "sleep 0.1000")))
    cursors = {"command": "sleep 0.1; echo {}"}
    write(five / ".cursor/hooks.json", {"version": 1, "hooks": {"preToolUse": [cursors]}})
    ratio = compare(bench.firing(five, 5), bench.firing(one, 1), 15)
    yield Figure("Five agents' guards of 0.1 s / one", *ratio, at_most=1.3)


def rules(bench: Bench) -> Iterator[Figure]:
    home = bench.folder()
    write(home / ".claude/settings.json", {"permissions": {"deny": [f"Edit(d{n}/**)" for n in range(100)]}})
    on_command = bench.firing(home, 0)
    on_patch = on_command._replace(stdin=patch_of(bench, 100))
    yield Figure("100 rules, 100-file patch / one command", *compare(on_patch, on_command, 400), at_most=3)


def patch_of(bench: Bench, count: int) -> Path:
    files = "".join(f"*** Add File: src/{n}.txt\n+text\n" for n in range(count))
    return bench.payload("apply_patch", command=f"*** Begin Patch\n{files}*** End Patch\n")


def earlier(bench: Bench) -> Iterator[Figure]:
    """A call with no policy file, against the release build that the variable EARLIER names."""
    if not os.environ.get("EARLIER"):
        print("Left out: the figures against an earlier build, which need EARLIER=BINARY")
        return
    # A fresh copy starts faster than a file that is read back from disk, so both are copied.
    programs = [shutil.copy(binary, bench.folder()) for binary in (bench.binary, os.environ["EARLIER"])]
    for name, hooks in [("no match", []), ("one hook", [TRUE])]:
        home = bench.fire(*hooks).home
        now = Bench(str(programs[0]), bench.tools, bench.folder()).firing(home, len(hooks))
        # These flags have 0.1.0 do the work that is now the default.
        before = now._replace(argv=[str(programs[1]), *now.argv[1:], "--dialect", "all", "--permissions"])
        yield Figure(f"No policy file, {name} / earlier", *compare(now, before, 1000), at_most=1.03)


def memory(bench: Bench) -> Iterator[Figure]:
    yield Figure("Peak memory, MB", peak_megabytes(bench.fire(TRUE)), "one hook", at_most=8)

    peak = peak_megabytes(bench.fire("wc -c")._replace(stdin=bench.payload("Bash", command="x" * 60_000_000)))
    yield Figure("Peak memory / a 60 MB payload", peak / 60, f"{peak:.0f} MB", at_most=3)

    home = bench.folder()
    write(home / ".claude/settings.json", guards(group("Write", f"{TRUE} a", f"{TRUE} b", f"{TRUE} c")))
    peak = peak_megabytes(Call([bench.binary, "fire", "PreToolUse"], patch_of(bench, 10_000), home))
    yield Figure("Peak memory, MB", peak, "10,000 files, 3 hooks", at_most=50)


def approve_branches(bench: Bench, project: Path, home: Path, count: int) -> None:
    """Each branch gets another text in the project's guard.sh."""
    for branch in range(count):
        bench.git(project, "symbolic-ref", "HEAD", f"refs/heads/branch-{branch}")
        write(project / "guard.sh", f"#!/bin/sh\nexit 0 # {branch}\n")
        output(Call([bench.binary, "trust", "--yes", "--project", str(project)], bench.small, home))


def approval(bench: Bench) -> Iterator[Figure]:
    """The same script, as an approved hook of one project and as the user's hook in another."""
    project = bench.repository()
    script = write_guard(project)
    write(project / ".claude/settings.json", guards(group("Bash", str(script))))
    approve_branches(bench, project, bench.scratch / "home", 32)
    home = bench.folder()
    write(home / ".claude/settings.json", guards(group("Bash", str(script))))

    approved = bench.firing(bench.scratch / "home", 1, "--project", str(project))
    users = bench.firing(home, 1, "--project", str(bench.repository()))
    yield Figure("Approved hook, 32 branches / a user's", *compare(approved, users, 1000), at_most=1.15)

    hosted = approved._replace(argv=[*approved.argv, "--host", "codex", "--fail-closed"])
    if output(hosted).stdout.strip() != b"{}":
        raise SystemExit("the hook did not pass under --host")
    shell = bench.other("/bin/sh", "-c", f"{script}; :")
    yield Figure("The same under --host / sh -c of it", *compare(hosted, shell, 1000), at_most=1.6)


def approved_guard(bench: Bench, bundle_bytes: int, branches: int, switch_to: str = "") -> Call:
    """A project whose guard names a bundle, with another approved state on each branch."""
    project, home = bench.repository(), bench.folder()
    write(project / "bundle.js", ("// " + "x" * 96 + "\n") * (bundle_bytes // 100))
    write(project / ".claude/settings.json", guards(group("Bash", "./guard.sh bundle.js")))
    write_guard(project)
    # An approval does not rely on the time of a file that has only just changed.
    time.sleep(3)
    approve_branches(bench, project, home, branches)
    if switch_to:
        bench.git(project, "symbolic-ref", "HEAD", f"refs/heads/{switch_to}")
    return bench.firing(home, 1, "--project", str(project))


def states(bench: Bench) -> Iterator[Figure]:
    large = approved_guard(bench, bundle_bytes=8_000_000, branches=1)
    small = approved_guard(bench, bundle_bytes=1000, branches=1)
    yield Figure("A hook with an 8 MB bundle / a small one", *compare(large, small, 400), at_most=2)

    new = approved_guard(bench, bundle_bytes=1000, branches=32, switch_to="new")
    approved = approved_guard(bench, bundle_bytes=1000, branches=32)
    yield Figure("A new branch / an approved one, of 32", *compare(new, approved, 400), at_most=1.3)
