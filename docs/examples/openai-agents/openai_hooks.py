"""Hooks for the OpenAI Agents SDK. Its own guardrails see only function tools, so each kind of tool is wrapped."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Any

from agents import ApplyPatchOperation, FunctionTool, ShellActionRequest, ShellCommandRequest
from hookrun import Session


def guarded_function(session: Session, tool: FunctionTool) -> FunctionTool:
    """For your own functions, a sandbox's `exec_command`, and the tools of MCP servers."""

    async def invoke(context: Any, arguments: str) -> Any:
        call = await session.before_tool_async(tool.name, json.loads(arguments), context.tool_call_id)
        if call.refusal:
            return call.refusal
        result = await tool.on_invoke_tool(context, json.dumps(call.input))
        told = await session.after_tool_async(call, str(result))
        return result if told == str(result) else told

    return replace(tool, on_invoke_tool=invoke)


def guarded_shell(
    session: Session, run: Callable[[ShellActionRequest], str]
) -> Callable[[ShellCommandRequest], Awaitable[str]]:
    """An `executor` for `ShellTool`."""

    async def execute(request: ShellCommandRequest) -> str:
        call = await session.before_tool_async("shell", asdict(request.data.action), request.data.call_id)
        return call.refusal or await session.after_tool_async(call, run(ShellActionRequest(**call.input)))

    return execute


class GuardedEditor:
    """An `editor` for `ApplyPatchTool`."""

    def __init__(self, session: Session, apply: Callable[[ApplyPatchOperation], str]) -> None:
        self.session, self.apply = session, apply

    async def update_file(self, operation: ApplyPatchOperation) -> str:
        given = {key: getattr(operation, key) for key in ("type", "path", "diff", "move_to")}
        call = await self.session.before_tool_async("apply_patch", given, operation.call_id)
        return call.refusal or await self.session.after_tool_async(call, self.apply(replace(operation, **call.input)))

    create_file = delete_file = update_file
