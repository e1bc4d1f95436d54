"""Is every tool that a client offers its model classified, and does hookrun translate each as tools.toml says?"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomllib
from clients import MCP_NAME, patch_text
from machine import Machine
from scripted_model import Json

CLASSIFIED = tomllib.loads(Path(__file__).with_name("tools.toml").read_text())


def keys_in(schema: Json, above: str = "") -> Iterator[str]:
    """The keys that hold a value. `edits[].oldText` is one of the objects in a list."""
    for choice in schema.get("anyOf", []) + schema.get("oneOf", []):
        yield from keys_in(choice, above)
    if isinstance(schema.get("items"), dict):
        yield from keys_in(schema["items"], f"{above}[]")
    for key, inner in schema.get("properties", {}).items():
        name = f"{above}.{key}" if above else key
        yield from list(keys_in(inner, name)) or [name]


def tools_in(definitions: list[Json]) -> Iterator[tuple[str, set[str]]]:
    """Each tool's name and keys, from a request in any of the four APIs."""
    for definition in definitions:
        tool = definition.get("function") or definition.get("custom") or definition
        if group := tool.get("tools") or tool.get("functionDeclarations"):
            if not tool.get("name", "").startswith("mcp__"):
                yield from tools_in(group)
        else:
            schema = tool.get("input_schema") or tool.get("parametersJsonSchema") or tool.get("parameters") or {}
            yield tool.get("name") or tool["type"], set(keys_in(schema))


def as_offered(key: str) -> str:
    """`paths[]` in tools.toml is a list of texts, which `keys_in` calls `paths`."""
    return key.removesuffix("[]")


def unclassified(offered: list[tuple[str, set[str]]], known: Json) -> list[str]:
    found = set()
    for name, keys in offered:
        if guarded := known["guarded"].get(name):
            found |= {
                f"{name}: {key}"
                for key in keys - {*guarded.get("other_keys", []), *map(as_offered, guarded.get("keys", []))}
            }
        elif name not in known["unguarded"] + known.get("unseen", []):
            is_mcp = MCP_NAME in name.replace("_", "-")
            found |= set() if is_mcp else {name}
    return sorted(found)


def is_translated(machine: Machine, name: str, guarded: Json) -> bool:
    """Puts a call to hookrun, with a value of its own for each key, and looks for those in what a guard got."""
    keys: dict[str, str] = guarded.get("keys", {})
    values = {key: str(machine.project / f"value-{number}") for number, key in enumerate(keys)}
    given: Any = {}
    for key, value in values.items():
        outer, _, inner = key.replace("[]", "").partition(".")
        if not inner:
            given[outer] = [value] if "[]" in key else value
        elif "[]" in key:
            given.setdefault(outer, [{}])[0][inner] = value
        else:
            given[outer] = {inner: value}
    expected = {keys[key]: value for key, value in values.items()}
    if name in ("apply_patch", "ApplyPatch"):
        expected = {"file_path": str(machine.project / "patched")}
        text = patch_text(machine.project / "patched")
        given = {key: text for key in keys} or text

    payload = json.dumps(machine.client.before_tool(name, given))
    command = [str(machine.binary), "fire", "--host", machine.client.name, "--config", "claude:spy.json", "PreToolUse"]
    subprocess.run(command, input=payload.encode(), cwd=machine.project, env=machine.variables, capture_output=True)
    shown = [{**seen["tool_input"], "cwd": seen["cwd"], "as": seen["tool_name"]} for seen in machine.take_seen()]
    return any({**expected, "as": guarded["as"]}.items() <= seen.items() for seen in shown)


def every_tool_is_classified(machine: Machine) -> Iterator[tuple[str, bool]]:
    client, known = machine.client, CLASSIFIED[machine.client.name]
    offered: list[tuple[str, set[str]]] = []
    for wants_patch_tool in {
        False,
        client.patches_with_another_model or client.has_one_tool_for_files or client.name == "grok",
    }:
        turn = machine.turn(machine.project, [], wants_patch_tool, wants_every_tool=True)
        offered += tools_in(json.loads(turn.told)[0]["tools"])
    new = unclassified(offered, known)
    names = {name for name, _ in offered}
    has_found_the_shell = client.shell("").tool in names
    yield f"each of its {len(names)} tools and their keys is classified {new or ''}", has_found_the_shell and not new

    machine.add_spy("spy.json")
    wrong = [name for name, guarded in known["guarded"].items() if not is_translated(machine, name, guarded)]
    yield f"each of {len(known['guarded'])} guarded tools is translated as classified {wrong or ''}", not wrong
