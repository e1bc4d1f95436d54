"""How the time grows when one input grows tenfold. Linear growth is at most 10, and the bound leaves room for noise."""

import json
from collections.abc import Iterator
from pathlib import Path

from measure import Call, Figure, compare, write
from setups import TRUE, Bench, group, guards

SETTINGS = ".claude/settings.json"


def fire(bench: Bench, home: Path, payload: Path) -> Call:
    return Call([bench.binary, "fire", "PreToolUse"], payload, home)


def in_project(bench: Bench, project: Path, *words: str) -> Call:
    return Call([bench.binary, *words, "--project", str(project)], bench.small, bench.folder())


def plugins(bench: Bench, count: int) -> Call:
    home = bench.folder()
    installed = {}
    for number in range(count):
        write(home / f"plugin-{number}/hooks/hooks.json", guards(group("Read", TRUE)))
        installed[f"plugin-{number}@market"] = [{"installPath": str(home / f"plugin-{number}")}]
    write(home / ".claude/plugins/installed_plugins.json", {"plugins": installed})
    write(home / SETTINGS, {"enabledPlugins": {name: True for name in installed}})
    return fire(bench, home, bench.small)


def nested_folders(bench: Bench, count: int) -> Call:
    start = bench.repository().joinpath(*["d"] * count)
    payload = write(start / "payload.json", {"cwd": str(start), **json.loads(bench.small.read_text())})
    return fire(bench, bench.folder(), payload)


def input_keys(bench: Bench, count: int) -> Call:
    keys = {f"key{number}": number for number in range(count)}
    return fire(bench, bench.fire(TRUE).home, bench.payload("execute", command="ls", **keys))


def command_wrappers(bench: Bench, count: int) -> Call:
    home = bench.folder()
    write(home / SETTINGS, guards({"hooks": [{"type": "command", "command": TRUE, "if": "Bash(git push *)"}]}))
    return fire(bench, home, bench.payload("Bash", command="env " * count + "ls"))


def pipeline_stages(bench: Bench, count: int) -> Call:
    project = bench.folder()
    write(project / SETTINGS, guards(group("Bash", " | ".join(["cat"] * count))))
    return in_project(bench, project, "validate")


def findings_on_one_line(bench: Bench, count: int) -> Call:
    project = bench.folder()
    write(project / SETTINGS, json.dumps(guards(group("Bash", *(f"./gone-{n}.sh" for n in range(count))))))
    return in_project(bench, project, "validate")._replace(exit_code=1)


def approved_files(bench: Bench, count: int) -> Call:
    project = bench.folder()
    for number in range(count):
        write(project / f".agents/hooks/{number}.json", guards(group("Bash", f"{TRUE} {number}")))
    return in_project(bench, project, "trust", "--yes")


def approved_variables(bench: Bench, count: int) -> Call:
    project = bench.folder()
    hooks = guards(group("Bash", *(f"{TRUE} {number}" for number in range(count))))
    write(project / SETTINGS, {"env": {f"NAME_{number}": "value" for number in range(count)}, **hooks})
    return in_project(bench, project, "trust", "--yes")


def growth(bench: Bench) -> Iterator[Figure]:
    sizes = {
        plugins: 200,
        nested_folders: 30,
        input_keys: 5000,
        command_wrappers: 800,
        pipeline_stages: 700,
        findings_on_one_line: 200,
        approved_files: 300,
        approved_variables: 60,
    }
    for build, size in sizes.items():
        name = f"{size * 10:,} {build.__name__.replace('_', ' ')} / {size:,}"
        # The system walks each path from its start, so deeper folders also cost more each.
        bound = 20 if build is nested_folders else 15
        yield Figure(name, *compare(build(bench, size * 10), build(bench, size), 5), at_most=bound)
