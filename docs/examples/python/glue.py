"""What every Python framework needs to have hooks. Make one `Hookrun` for the agent, and one for each subagent."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional


@dataclass
class ToolCall:
    name: str
    id: str
    input: Any
    """What to run the tool with. A hook may have rewritten it."""
    denial: Optional[str]
    """What to tell the model in place of running the tool."""
    context: list[str]
    env_file: Optional[str]


class Hookrun:
    def __init__(self, profile: Path, project: Path, session: Path, ask: Callable[[str], bool], **keys: str) -> None:
        """`keys` go with every event: a subagent's `agent_type`, or the `cwd` of tools that run in a container."""
        self.flags = [f"--profile={profile}", f"--project={project}", f"--session={session}"]
        self.common = {"session_id": session.name, "cwd": str(project), **keys}
        self.ask = ask

    def fire(self, event: str, **fields: Any) -> Any:
        payload = json.dumps(self.common | fields).encode()
        done = subprocess.run(["hookrun", "fire", event, *self.flags], input=payload, capture_output=True)
        decision = json.loads(done.stdout)
        if "error" in decision or decision["halt"]:
            raise RuntimeError(decision.get("error") or decision["halt"])
        for text in decision["messages"] + [notice["message"] for notice in decision["notices"]]:
            print(text)
        return decision

    def before_tool(self, name: str, call_id: str, given: Any) -> ToolCall:
        decision = self.fire("PreToolUse", tool_name=name, tool_input=given, tool_use_id=call_id)
        verdict, reason, rewrite = decision["decision"], decision["reason"], decision["updated_input"]
        is_denied = verdict == "deny" or (verdict == "ask" and not self.ask(reason))
        denial = f"Denied: {reason}" if is_denied else None
        to_run = given if rewrite is None else rewrite
        return ToolCall(name, call_id, to_run, denial, decision["context"], decision["env_file"])

    def after_tool(self, call: ToolCall, text: str, has_failed: bool = False) -> str:
        """Gives what to tell the model."""
        event, key = ("PostToolUseFailure", "error") if has_failed else ("PostToolUse", "tool_response")
        decision = self.fire(event, tool_name=call.name, tool_input=call.input, tool_use_id=call.id, **{key: text})
        result = text if decision["updated_result_text"] is None else decision["updated_result_text"]
        return "\n".join([result, *call.context, *decision["context"], *decision["feedback"]])

    def turn(self, run: Callable[[str], str], prompt: str, start: str = "UserPromptSubmit", stop: str = "Stop") -> None:
        """`run` gives the model a text, lets it work, and returns its last message."""
        decision = self.fire(start, prompt=prompt)
        if decision["decision"] == "deny":
            raise PermissionError(decision["reason"])
        for attempt in range(5):  # The limit is for a hook that never relents.
            reply = run("\n".join([prompt, *decision["context"]]))
            decision = self.fire(stop, stop_hook_active=attempt > 0, last_assistant_message=reply)
            if decision["decision"] != "deny":
                break
            prompt = decision["reason"]

    def converse(self, run: Callable[[str], str], prompts: list[str]) -> None:
        context = self.fire("SessionStart", source="startup")["context"]

        def run_with_context(text: str) -> str:
            text = "\n".join([*context, text])
            context.clear()
            return run(text)

        for prompt in prompts:
            self.turn(run_with_context, prompt)
        self.fire("SessionEnd", reason="other")
