"""Hooks for Strands Agents. Give the agent `hooks=[Hooks(hookrun)]`."""

from typing import Any

from glue import Hookrun, ToolCall
from strands.hooks import AfterToolCallEvent, BeforeToolCallEvent, HookProvider, HookRegistry


class Hooks(HookProvider):
    def __init__(self, hookrun: Hookrun) -> None:
        self.hookrun = hookrun
        self.running: dict[str, ToolCall] = {}

    def register_hooks(self, registry: HookRegistry, **_: Any) -> None:
        registry.add_callback(BeforeToolCallEvent, self.before_tool)
        registry.add_callback(AfterToolCallEvent, self.after_tool)

    def before_tool(self, event: BeforeToolCallEvent) -> None:
        asked = event.tool_use
        call = self.hookrun.before_tool(asked["name"], asked["toolUseId"], asked["input"])
        if call.denial:
            event.cancel_tool = call.denial
        else:
            event.tool_use = {**asked, "input": call.input}
            self.running[call.id] = call

    def after_tool(self, event: AfterToolCallEvent) -> None:
        if call := self.running.pop(event.tool_use["toolUseId"], None):
            text = "\n".join(str(block.get("text", block.get("json", ""))) for block in event.result["content"])
            told = self.hookrun.after_tool(call, text, has_failed=event.result["status"] == "error")
            if told != text:
                event.result = {**event.result, "content": [{"text": told}]}
