"""Hooks for deepagents. Give one `Hooks` to the agent as middleware, and one with an `agent_type` to each subagent."""

import json
import shlex
import subprocess
from pathlib import Path
from typing import Any, Callable

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import HumanMessage, ToolMessage


class Hooks(AgentMiddleware):
    def __init__(self, project: Path, session: Path, ask: Callable[[str], bool], **subagent: str) -> None:
        self.flags = [f"--profile={Path(__file__).parent}/profile.toml", f"--project={project}", f"--session={session}"]
        self.common = {"session_id": session.name, "cwd": str(project), **subagent}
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

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        name, args, call_id = request.tool_call["name"], request.tool_call["args"], request.tool_call["id"]
        before = self.fire("PreToolUse", tool_name=name, tool_input=args, tool_use_id=call_id)
        if before["decision"] == "deny" or (before["decision"] == "ask" and not self.ask(before["reason"])):
            return ToolMessage(f"Denied: {before['reason']}", tool_call_id=call_id, status="error")
        args = to_run = args if before["updated_input"] is None else before["updated_input"]
        if name == "execute" and before["env_file"]:
            to_run = {**args, "command": f". {shlex.quote(before['env_file'])}\n{args['command']}"}
        result = handler(request.override(tool_call={**request.tool_call, "args": to_run}))
        message = result if isinstance(result, ToolMessage) else result.update["messages"][-1]
        failed = message.status == "error" or (name == "execute" and message.artifact.get("exit_code"))
        event, key = ("PostToolUseFailure", "error") if failed else ("PostToolUse", "tool_response")
        after = self.fire(event, tool_name=name, tool_input=args, tool_use_id=call_id, **{key: message.text})
        notes = before["context"] + after["context"] + after["feedback"]
        if notes or after["updated_result_text"] is not None:
            text = message.text if after["updated_result_text"] is None else after["updated_result_text"]
            message.content = "\n".join([text, *notes])
        return result

    def turn(self, agent: Any, messages: list[Any], start: str = "UserPromptSubmit", stop: str = "Stop") -> list[Any]:
        decision = self.fire(start, prompt=messages[-1].text)
        if decision["decision"] == "deny":
            raise PermissionError(decision["reason"])
        for attempt in range(5):  # The limit is for a hook that never relents.
            messages = agent.invoke({"messages": messages + decision["context"]})["messages"]
            decision = self.fire(stop, stop_hook_active=attempt > 0, last_assistant_message=messages[-1].text)
            if decision["decision"] != "deny":
                break
            messages.append(HumanMessage(decision["reason"]))
        return messages

    def summarize(self, model: Any, messages: list[Any]) -> str:
        self.fire("PreCompact", trigger="auto")
        summary = model.invoke([*messages, "Summarize this conversation."]).text
        return "\n".join([summary, *self.fire("SessionStart", source="compact")["context"]])

    def converse(self, agent: Any, prompts: list[str]) -> None:
        messages = self.fire("SessionStart", source="startup")["context"]
        for prompt in prompts:
            messages = self.turn(agent, [*messages, HumanMessage(prompt)])
        self.fire("SessionEnd", reason="other")
