"""Hooks for Strands Agents. Give the agent `hooks=[Hooks(session)]`."""

from typing import Any

from hookrun import Session, ToolCall
from strands.hooks import AfterToolCallEvent, BeforeToolCallEvent, HookProvider, HookRegistry


class Hooks(HookProvider):
    def __init__(self, session: Session) -> None:
        self.session = session
        self.running: dict[str, ToolCall] = {}

    def register_hooks(self, registry: HookRegistry, **_: Any) -> None:
        registry.add_callback(BeforeToolCallEvent, self.before_tool)
        registry.add_callback(AfterToolCallEvent, self.after_tool)

    def before_tool(self, event: BeforeToolCallEvent) -> None:
        asked = event.tool_use
        call = self.session.before_tool(asked["name"], asked["input"], asked["toolUseId"])
        if call.refusal:
            event.cancel_tool = call.refusal
        else:
            event.tool_use = {**asked, "input": call.input}
            self.running[call.id] = call

    def after_tool(self, event: AfterToolCallEvent) -> None:
        if call := self.running.pop(event.tool_use["toolUseId"], None):
            text = "\n".join(str(block.get("text", block.get("json", ""))) for block in event.result["content"])
            told = self.session.after_tool(call, text, failed=event.result["status"] == "error")
            if told != text:
                event.result = {**event.result, "content": [{"text": told}]}
