"""What each optional feature adds to a call with one hook."""

import json
from collections.abc import Iterator
from pathlib import Path

from measure import Call, Figure, compare, output, peak_megabytes, write
from setups import TRUE, Bench, group, guards

PROFILE = Path(__file__).absolute().parents[2] / "docs/examples/deepagents/profile.toml"
SKILL = """\
---
name: skill-{number}
description: A skill with a guard
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: command
          command: /bin/true
---
"""


def repeat_to_size(path: Path, lines: bytes, size: int) -> None:
    path.write_bytes(lines * (size // len(lines)))


def profile(bench: Bench) -> Iterator[Figure]:
    plain = bench.fire(TRUE)
    with_profile = bench.firing(plain.home, 1, "--profile", str(PROFILE))
    yield Figure("--profile / without", *compare(with_profile, plain, 1000), at_most=1.05)


def session(bench: Bench) -> Iterator[Figure]:
    plain = bench.fire(TRUE)
    folder = bench.folder() / "session"
    with_session = bench.firing(plain.home, 1, "--session", str(folder))
    yield Figure("--session / without", *compare(with_session, plain, 1000), at_most=1.25)

    (transcript,) = folder.rglob("*.jsonl")
    repeat_to_size(transcript, transcript.read_bytes(), 50_000_000)
    yield Figure("The same with a transcript of 50 MB", *compare(with_session, plain, 1000), at_most=1.25)

    fields = {"session_id": "s", "tool_use_id": "1", **json.loads(bench.small.read_text())}
    payload = write(bench.folder() / "payload.json", fields)
    homes = [bench.folder(), bench.folder()]
    for home, is_kept in zip(homes, ["true", "false"]):
        write(home / ".claude/settings.json", guards(group("Bash", TRUE)))
        write(home / ".config/hookrun/policy.toml", f"version = 1\ntranscript = {is_kept}\n")
    kept, not_kept = (Call([bench.binary, "fire", "--host", "codex", "PreToolUse"], payload, home) for home in homes)
    yield Figure("The transcript under a host / without", *compare(kept, not_kept, 1000), at_most=1.15)
    if [any(home.rglob("transcript.jsonl")) for home in homes] != [True, False]:
        raise SystemExit("the transcript was not kept in just one of the two homes")


def skills(bench: Bench) -> Iterator[Figure]:
    home = bench.fire(TRUE).home
    for number in range(200):
        write(home / f".claude/skills/skill-{number}/SKILL.md", SKILL.format(number=number))
    yield Figure("200 skills on disk / none", *compare(bench.firing(home, 1), bench.fire(TRUE), 1000), at_most=1.25)


def history(bench: Bench) -> Iterator[Figure]:
    plain = bench.fire(TRUE)
    recording = bench.firing(plain.home, 1, "--record")
    yield Figure("--record / without", *compare(recording, plain, 1000), at_most=1.1)

    recorded = max((plain.home / ".local/state/hookrun/history").glob("*.jsonl"), key=lambda path: path.stat().st_size)
    repeat_to_size(recorded, recorded.read_bytes(), 64 << 20)
    by_hook = Call([bench.binary, "log", "--by-hook", "--format", "json"], bench.small, plain.home)
    if max(hook["runs"] for hook in json.loads(output(by_hook).stdout)["hooks"]) < 50_000:
        raise SystemExit("log did not read the whole history")
    yield Figure("Peak memory, MB", peak_megabytes(by_hook), "log --by-hook, 64 MiB", at_most=50)
    jq = bench.other("/usr/bin/env", "jq", "-c", ".", recorded)
    yield Figure("jq -c . / log --by-hook", *compare(jq, by_hook, 3), at_least=1)
