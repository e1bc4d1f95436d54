"""Hooks for the OpenAI Agents SDK. Its own guardrails see only function tools, so each kind of tool is wrapped."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from agents import ApplyPatchOperation, FunctionTool, ShellActionRequest, ShellCommandRequest
from glue import Hookrun


def guarded_function(hookrun: Hookrun, tool: FunctionTool) -> FunctionTool:
    """For your own functions, a sandbox's `exec_command`, and the tools of MCP servers."""

    async def invoke(context: Any, arguments: str) -> Any:
        call = hookrun.before_tool(tool.name, context.tool_call_id, json.loads(arguments))
        if call.denial:
            return call.denial
        result = await tool.on_invoke_tool(context, json.dumps(call.input))
        told = hookrun.after_tool(call, str(result))
        return result if told == str(result) else told

    return replace(tool, on_invoke_tool=invoke)


def guarded_shell(hookrun: Hookrun, run: Callable[[ShellActionRequest], str]) -> Callable[[ShellCommandRequest], str]:
    """An `executor` for `ShellTool`."""

    def execute(request: ShellCommandRequest) -> str:
        call = hookrun.before_tool("shell", request.data.call_id, asdict(request.data.action))
        return call.denial or hookrun.after_tool(call, run(ShellActionRequest(**call.input)))

    return execute


class GuardedEditor:
    """An `editor` for `ApplyPatchTool`."""

    def __init__(self, hookrun: Hookrun, apply: Callable[[ApplyPatchOperation], str]) -> None:
        self.hookrun, self.apply = hookrun, apply

    def update_file(self, operation: ApplyPatchOperation) -> str:
        given = {key: getattr(operation, key) for key in ("type", "path", "diff", "move_to")}
        call = self.hookrun.before_tool("apply_patch", operation.call_id or "", given)
        return call.denial or self.hookrun.after_tool(call, self.apply(replace(operation, **call.input)))

    create_file = delete_file = update_file
