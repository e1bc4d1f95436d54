"""run_openai_agents.py PROJECT HOOKRUN: an OpenAI Agents SDK conversation, with the model's replies read from stdin.

Prints, as its last line, all the text that the model was given.
"""

import asyncio
import json
import subprocess
from typing import Any

from agents import (
    Agent,
    ApplyPatchOperation,
    ApplyPatchTool,
    FunctionTool,
    RunContextWrapper,
    Runner,
    ShellActionRequest,
    ShellTool,
    apply_diff,
    set_tracing_disabled,
)
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseApplyPatchToolCall, ResponseFunctionShellToolCall
from openai_hooks import GuardedEditor, guarded_function, guarded_shell
from scripted import MCP_SERVER, project, script, session_for
from turns import converse


def tool_call(call_id: str, step: dict[str, str]) -> Any:
    common = {"id": call_id, "call_id": call_id, "status": "completed"}
    if "mcp" in step:
        return function_call("mcp_db__touch", {"path": str(project / step["mcp"])}, call_id=call_id)
    if "run" in step or "read" in step:
        # A guard that judged only the first command, or the list as words, would let the second through.
        action = {"commands": ["true", step.get("run") or f"cat {step['read']}"]}
        return ResponseFunctionShellToolCall.model_validate({**common, "type": "shell_call", "action": action})
    if "write" in step:
        operation = {"type": "create_file", "path": step["write"], "diff": "+text\n"}
    else:
        operation = {"type": "update_file", "path": step["edit"], "diff": "@@\n-old\n+new\n"}
    return ResponseApplyPatchToolCall.model_validate({**common, "type": "apply_patch_call", "operation": operation})


def output_of(number: int, reply: Any) -> list[Any]:
    if isinstance(reply, str):
        return [assistant_message(reply, item_id=f"message_{number}")]
    return [tool_call(f"call_{number}_{index}", step) for index, step in enumerate(reply)]


def run_commands(action: ShellActionRequest) -> str:
    done = [subprocess.run(each, shell=True, cwd=project, capture_output=True, text=True) for each in action.commands]
    return "".join(each.stdout + each.stderr for each in done)


def apply(operation: ApplyPatchOperation) -> str:
    path, is_new = project / operation.path, operation.type == "create_file"
    old = "" if is_new else path.read_text()
    path.write_text(apply_diff(old, operation.diff or "", "create" if is_new else "default"))
    return "Done"


set_tracing_disabled(True)
session = session_for("openai-agents")
model = ScriptedModel([output_of(number, reply) for number, reply in enumerate(script["replies"])])
history: list[Any] = []


async def run(text: str) -> str:
    async with MCPServerStdio({"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}, name="db") as server:
        lister: Agent[None] = Agent("lister", mcp_servers=[server], mcp_config={"include_server_in_tool_names": True})
        listed = await lister.get_mcp_tools(RunContextWrapper(None))
        tools: list[Any] = [guarded_function(session, tool) for tool in listed if isinstance(tool, FunctionTool)]
        tools += [ShellTool(guarded_shell(session, run_commands)), ApplyPatchTool(GuardedEditor(session, apply))]
        agent: Agent[None] = Agent("agent", model=model, tools=tools)
        result = await Runner.run(agent, [*history, {"role": "user", "content": text}], max_turns=20)
    history[:] = result.to_input_list()
    return str(result.final_output)


converse(session, lambda text: asyncio.run(run(text)), script["prompts"])
print(json.dumps([json.dumps(call.input) for call in model.calls]))
