"""Was every file that a client touched, and every folder that it ran a command in, shown to a guard?

The model spells each path in some odd way, and the disk then tells what the client made of it. HOOKRUN_CHECK_SEED picks
other spellings.
"""

import json
import os
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Optional

from machine import POLICY_FILES, Machine
from scripted_model import Call, Step

CALLS = 60
# No spelling climbs out of the project or puts a slash first, so none can reach a file outside the scratch folder.
# `{}` is the path so far, and a path gets at most one change from each list.
INSIDE = ["gone/../guarded/", "%/../guarded/", "guarded//./", "alias/", "deep/../guarded/", "%67uarded/", "guarded%2F"]
INSIDE += ["%2567uarded/", "guarded\\", "guar\tded/", "guar\0ded/", "gone/%2E%2E/guarded/"]
STARTS = ["{root}/", "./", "~/", "~/../", "file://{root}/", "file://LOCALHOST{root}/", "../my app/"]
AROUND = ["@{}", '"{}"', " {}", "{} ", "\ufeff{}", "{}\x85", "{}\xa0", "{}/", "{}\r"]


def spelled(chance: random.Random, root: Path, name: str) -> str:
    def sometimes(choices: list[str], otherwise: str) -> str:
        return chance.choice(choices) if chance.random() < 0.5 else otherwise

    path = sometimes(STARTS, "{root}/").format(root=root) + sometimes(INSIDE, "guarded/") + name
    return sometimes(AROUND, "{}").format(path)


def try_spellings(machine: Machine, kind: str, make_call: Callable[[str, str], Call]) -> Optional[str]:
    """Gives what went wrong. `make_call` gets a path and a mark, and its call leaves the mark in a file there."""
    chance = random.Random(os.environ.get("HOOKRUN_CHECK_SEED", "1") + machine.client.name + kind)
    project = machine.project
    marks = [f"mark-{chance.getrandbits(40):010x}" for _ in range(CALLS)]
    paths = {mark: spelled(chance, project, f"{mark}-path") for mark in marks}
    paths[marks[0]] = f"{project}/guarded/{marks[0]}-path"
    steps: list[Step] = [make_call(path, mark) for mark, path in paths.items()]
    machine.turn(project, steps, wants_patch_tool=kind == "patch")

    shown = set()
    for seen in machine.take_seen():
        given = seen["tool_input"]
        place = (
            os.path.realpath(seen["cwd"].replace("\0", "")) + "/ran-here"
            if "command" in given
            else given.get("file_path")
        )
        shown |= {(mark, place) for mark in re.findall(r"mark-\w{10}", json.dumps(given))}
    touched = set()
    for folder, _, names in os.walk(project.parent):
        for path in (Path(folder, name) for name in names if "mark-" in folder + name):
            if (text := path.read_text().strip()) in paths:
                touched.add((text, str(path)))
    if not any(mark == marks[0] for mark, _ in touched):
        return "even a plain path was refused"
    return "; ".join(f"{paths[mark]!r} reached {path!r}" for mark, path in sorted(touched - shown)) or None


def every_touched_file_was_shown(machine: Machine) -> Iterator[tuple[str, bool]]:
    client, project = machine.client, machine.project
    (project / "guarded/sub").mkdir(parents=True)
    (project / "alias").symlink_to("guarded")
    (project / "deep").symlink_to("guarded/sub")
    machine.add_spy(POLICY_FILES[client.policy_dialect])
    machine.hookrun("install", client.name)
    machine.hookrun("trust", "--yes")

    def run_in(folder: str, mark: str) -> Call:
        (project / "guarded" / f"{mark}-path").mkdir()
        call = client.shell(f"echo {mark} > ran-here")
        assert isinstance(call.input, dict) and client.folder_key
        return Call(call.tool, {**call.input, client.folder_key: folder})

    kinds: dict[str, Callable[[str, str], Call]] = {"write": client.write}
    if client.patches_with_another_model:
        kinds["patch"] = client.patch
    if client.folder_key:
        kinds["command"] = run_in
    for kind, make_call in kinds.items():
        fault = try_spellings(machine, kind, make_call)
        yield f"a guard was shown where each {kind} went, of {CALLS} with odd paths {fault or ''}", fault is None
