"""Hooks for deepagents. Give the agent, and each subagent, a `Hooks` as middleware."""

import shlex
from typing import Any, Callable

from glue import Hookrun
from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage


class Hooks(AgentMiddleware):
    def __init__(self, hookrun: Hookrun) -> None:
        self.hookrun = hookrun

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        asked = request.tool_call
        call = self.hookrun.before_tool(asked["name"], asked["id"] or "", asked["args"])
        if call.denial:
            return ToolMessage(call.denial, tool_call_id=call.id, status="error")
        to_run = call.input
        if call.name == "execute" and call.env_file:
            to_run = {**to_run, "command": f". {shlex.quote(call.env_file)}\n{to_run['command']}"}
        result = handler(request.override(tool_call={**asked, "args": to_run}))
        message = result if isinstance(result, ToolMessage) else result.update["messages"][-1]
        has_failed = message.status == "error" or (call.name == "execute" and message.artifact.get("exit_code"))
        told = self.hookrun.after_tool(call, message.text, has_failed)
        if told != message.text:
            message.content = told
        return result

    def summarize(self, model: Any, messages: list[Any]) -> str:
        self.hookrun.fire("PreCompact", trigger="auto")
        summary = model.invoke([*messages, "Summarize this conversation."]).text
        return "\n".join([summary, *self.hookrun.fire("SessionStart", source="compact")["context"]])
