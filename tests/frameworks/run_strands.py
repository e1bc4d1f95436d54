"""run_strands.py PROJECT HOOKRUN: a Strands Agents conversation, with the model's replies read from stdin.

Its tools run in a sandbox that has the project at /workspace. Prints, as its last line, all the text that the model was
given.
"""

import json
import subprocess
from collections.abc import AsyncGenerator
from typing import Any

from mcp import StdioServerParameters, stdio_client
from scripted import MCP_SERVER, project, script, session_for
from strands import Agent
from strands.models import Model
from strands.sandbox import ExecutionResult, PosixShellSandbox
from strands.tools.mcp import MCPClient
from strands.vended_tools import make_file_editor, make_read, make_shell
from strands_hooks import Hooks
from turns import converse

WORKSPACE = "/workspace"
told: list[str] = []


class Bubblewrap(PosixShellSandbox):
    """As in a container, the project is at another path, and its own path leads nowhere."""

    async def execute_streaming(self, command: str, **_: Any) -> AsyncGenerator[ExecutionResult, None]:
        system = [word for folder in ("/usr", "/bin", "/lib", "/lib64") for word in ("--ro-bind-try", folder, folder)]
        mounts = [*system, "--dev", "/dev", "--bind", str(project), WORKSPACE, "--chdir", WORKSPACE]
        done = subprocess.run(["bwrap", *mounts, "sh", "-c", command], capture_output=True, text=True)
        yield ExecutionResult(done.returncode, done.stdout, done.stderr)


def tool_use(step: dict[str, str]) -> tuple[str, dict[str, Any]]:
    [(job, value)] = step.items()
    path = f"{WORKSPACE}/{value}"
    uses: dict[str, tuple[str, dict[str, Any]]] = {
        "run": ("sandbox_shell", {"command": value}),
        "read": ("read", {"path": path}),
        "write": ("sandbox_file_editor", {"command": "create", "path": path, "file_text": "text", "old_str": None}),
        "edit": ("sandbox_file_editor", {"command": "str_replace", "path": path, "old_str": "old", "new_str": "new"}),
        "mcp": ("db_touch", {"path": str(project / value)}),
    }
    return uses[job]


class ScriptedModel(Model):
    def update_config(self, **_: Any) -> None:
        pass

    def get_config(self) -> Any:
        return {}

    def structured_output(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError

    async def stream(self, messages: Any, *_: Any, **__: Any) -> AsyncGenerator[Any, None]:
        told.append(json.dumps(messages))
        reply = script["replies"].pop(0)
        yield {"messageStart": {"role": "assistant"}}
        if isinstance(reply, str):
            yield {"contentBlockDelta": {"delta": {"text": reply}}}
            yield {"contentBlockStop": {}}
        else:
            for number, (name, given) in enumerate(map(tool_use, reply)):
                start = {"toolUse": {"name": name, "toolUseId": f"call_{len(told)}_{number}"}}
                yield {"contentBlockStart": {"start": start}}
                yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(given)}}}}
                yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn" if isinstance(reply, str) else "tool_use"}}


session = session_for("strands", cwd=WORKSPACE)
sandbox = Bubblewrap()
server = StdioServerParameters(command=MCP_SERVER[0], args=MCP_SERVER[1:])
with MCPClient(lambda: stdio_client(server), prefix="db") as client:
    tools = [
        make_shell(sandbox=sandbox, name="sandbox_shell"),
        make_file_editor(sandbox=sandbox, name="sandbox_file_editor"),
        make_read(sandbox=sandbox),
        *client.list_tools_sync(),
    ]
    agent = Agent(ScriptedModel(), tools=tools, hooks=[Hooks(session)], callback_handler=None)
    converse(session, lambda text: str(agent(text)), script["prompts"])
print(json.dumps(told))
