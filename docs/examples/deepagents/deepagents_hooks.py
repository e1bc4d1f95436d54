"""Hooks for deepagents. Give the agent, and each subagent, a `Hooks` as middleware."""

import shlex
from typing import Any, Callable

from hookrun import Session
from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage


class Hooks(AgentMiddleware):
    def __init__(self, session: Session) -> None:
        self.session = session

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        asked = request.tool_call
        call = self.session.before_tool(asked["name"], asked["args"], asked["id"])
        if call.refusal:
            return ToolMessage(call.refusal, tool_call_id=call.id, status="error")
        to_run, env_file = call.input, call.decision["env_file"]
        if call.name == "execute" and env_file:
            to_run = {**to_run, "command": f". {shlex.quote(env_file)}\n{to_run['command']}"}
        result = handler(request.override(tool_call={**asked, "args": to_run}))
        message = result if isinstance(result, ToolMessage) else result.update["messages"][-1]
        has_failed = message.status == "error" or (call.name == "execute" and message.artifact.get("exit_code"))
        told = self.session.after_tool(call, message.text, failed=has_failed)
        if told != message.text:
            message.content = told
        return result

    def summarize(self, model: Any, messages: list[Any]) -> str:
        self.session.fire("PreCompact", trigger="auto")
        summary = model.invoke([*messages, "Summarize this conversation."]).text
        return "\n".join([summary, *self.session.fire("SessionStart", source="compact")["context"]])
