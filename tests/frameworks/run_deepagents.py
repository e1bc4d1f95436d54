"""run_deepagents.py PROJECT SESSION: a deepagents conversation, with the model's replies read from stdin.

Prints, as its last line, all the text that the model was given.
"""

import json
import sys
from pathlib import Path
from typing import Any

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from deepagents.middleware.summarization import SummarizationMiddleware
from hooks import Hooks
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda

script = json.load(sys.stdin)
told: list[str] = []


def tool_call(number: int, step: dict[str, str]) -> dict[str, Any]:
    if "run" in step:
        name, arguments = "execute", {"command": step["run"]}
    elif "write" in step:
        name, arguments = "write_file", {"file_path": "/" + step["write"], "content": "text"}
    else:
        name, arguments = "task", {"description": step["delegate"], "subagent_type": "general-purpose"}
    return {"name": name, "args": arguments, "id": f"call_{len(script['replies'])}_{number}"}


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> "ScriptedModel":
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        told.extend(message.text for message in messages)
        reply = "A summary" if messages[-1].text.startswith("Summarize") else script["replies"].pop(0)
        if isinstance(reply, str):
            message = AIMessage(reply)
        else:
            message = AIMessage("", tool_calls=[tool_call(number, step) for number, step in enumerate(reply)])
        return ChatResult(generations=[ChatGeneration(message=message)])


def user_agrees(reason: str) -> bool:
    return reason.endswith("yes")


project, session = Path(sys.argv[1]), Path(sys.argv[2])
model = ScriptedModel()
backend = LocalShellBackend(project, inherit_env=True)

# deepagents does not pass middleware on to its built-in subagent, so one of the same name takes its place.
subagent_hooks = Hooks(project, session, user_agrees, agent_type="general-purpose")
subagent = create_deep_agent(model, backend=backend, middleware=[subagent_hooks])


def run_subagent(state: Any) -> dict[str, Any]:
    return {"messages": subagent_hooks.turn(subagent, state["messages"], "SubagentStart", "SubagentStop")}


hooks = Hooks(project, session, user_agrees)
compaction = SummarizationMiddleware(
    model,
    backend=backend,
    trigger=("messages", 20),
    keep=("messages", 6),
    summarizer=lambda messages: hooks.summarize(model, messages),
)
agent = create_deep_agent(
    model,
    backend=backend,
    middleware=[hooks, compaction],
    subagents=[{"name": "general-purpose", "description": "Does a job", "runnable": RunnableLambda(run_subagent)}],
)
hooks.converse(agent, script["prompts"])
print(json.dumps(told))
