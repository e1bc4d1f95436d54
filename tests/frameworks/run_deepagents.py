"""run_deepagents.py PROJECT HOOKRUN: a deepagents conversation, with the model's replies read from stdin.

Prints, as its last line, all the text that the model was given.
"""

import json
from pathlib import Path
from typing import Any

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from deepagents.middleware.summarization import SummarizationMiddleware
from deepagents_hooks import Hooks
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from scripted import project, script, session_for
from turns import converse, turn

told: list[str] = []


def tool_call(number: int, step: dict[str, str]) -> dict[str, Any]:
    if "run" in step:
        name, arguments = "execute", {"command": step["run"]}
    elif "write" in step:
        name, arguments = "write_file", {"file_path": "/" + step["write"], "content": "text"}
    elif "read" in step:
        name, arguments = "read_file", {"file_path": "/" + step["read"]}
    elif "edit" in step:
        name, arguments = "edit_file", {"file_path": "/" + step["edit"], "old_string": "old", "new_string": "new"}
    elif "mcp" in step:
        name, arguments = "db_touch", {"path": str(project / step["mcp"])}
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


@tool
def db_touch(path: str) -> str:
    """Stands for an MCP server's tool, under the name that an adapter gives it."""
    Path(path).touch()
    return "touched"


def run(agent: Any, messages: list[Any], text: str) -> str:
    messages[:] = agent.invoke({"messages": [*messages, text]})["messages"]
    return str(messages[-1].text)


model = ScriptedModel()
backend = LocalShellBackend(project, inherit_env=True)
session = session_for("deepagents")

# deepagents does not pass middleware on to its built-in subagent, so one of the same name takes its place.
subagent_session = session.subagent("general-purpose")
subagent = create_deep_agent(model, backend=backend, middleware=[Hooks(subagent_session)])


def run_subagent(state: Any) -> dict[str, Any]:
    messages: list[Any] = []
    job = state["messages"][-1].text
    turn(subagent_session, lambda text: run(subagent, messages, text), job, start="SubagentStart", stop="SubagentStop")
    return {"messages": messages}


hooks = Hooks(session)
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
    tools=[db_touch],
    middleware=[hooks, compaction],
    subagents=[{"name": "general-purpose", "description": "Does a job", "runnable": RunnableLambda(run_subagent)}],
)
history: list[Any] = []
converse(session, lambda text: run(agent, history, text), script["prompts"])
print(json.dumps(told))
