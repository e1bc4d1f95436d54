"""Hands each of Hermes's events to hookrun, and applies the answer."""

import json
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, Optional

Json = dict[str, Any]

# The command for each event, and the seconds to wait for it.
REGISTRATION: dict[str, Json]
REGISTRATION = {}

# What the middleware was answered, until the hook for the same call takes it.
judged: dict[str, Json] = {}
# Context by call or by session, until there is a result or a prompt to add it to.
contexts: dict[Optional[str], Optional[str]] = {}


def run(event: str, given: Json) -> Json:
    """Raises if hookrun is missing, fails or hangs."""
    start = import_module("agent.runtime_cwd").resolve_agent_cwd()
    # A command and a relative path start where the agent's shell is, which no event says.
    session = import_module("tools.approval").get_current_session_key(default="")
    key = (session if given.get("tool_name") == "terminal" else "") or given.get("task_id") or "default"
    cwd = import_module("tools.terminal_tool").get_session_cwd(key) or start
    entry = REGISTRATION[event]
    text = json.dumps({**given, "cwd": cwd, "conversation_history": None, "original_args": None}, default=str).encode()
    done = subprocess.run(
        entry["command"], input=text, cwd=start, timeout=entry["timeout"], stdout=subprocess.PIPE, check=True
    )
    answer: Json = json.loads(done.stdout)
    if answer["decision"] not in ("none", "allow", "deny"):
        raise ValueError("it gave no answer")
    return answer


def fire(event: str, given: Json) -> Json:
    """Hermes goes ahead when a plugin raises, so every failure becomes an answer."""
    try:
        answer = run(event, given)
    except Exception as error:
        why = f"hookrun could not run the hooks ({error}). Install hookrun, or run `hookrun install hermes` again"
        answer = {"decision": "deny", "reason": why} if event == "pre_tool_call" else {"message": why}
    if "message" in answer:
        with suppress(Exception):
            print(answer["message"], file=sys.stderr)
    return answer


def call_key(call: Json, arguments: Any) -> str:
    return repr([call.get("session_id"), call.get("tool_call_id"), call.get("tool_name"), arguments])


def paragraphs(*texts: Optional[str]) -> str:
    return "\n\n".join(filter(None, texts))


def tool_request(**call: Any) -> Optional[Json]:
    """Only middleware can rewrite a call, and only a hook can block one."""
    answer = fire("pre_tool_call", call)
    judged[call_key(call, answer.get("input", call["args"]))] = answer
    return {"args": answer["input"]} if "input" in answer else None


def pre_tool_call(**call: Any) -> Optional[Json]:
    answer = judged.pop(call_key(call, call["args"]), None)
    # Another plugin has changed the call since, or Hermes has skipped the middleware.
    if answer is None:
        answer = fire("pre_tool_call", call)
        if "input" in answer:
            answer = {"decision": "deny", "reason": f"a hook wants this input instead: {json.dumps(answer['input'])}"}
    if answer["decision"] == "deny":
        return {"action": "block", "message": paragraphs(answer.get("reason"), answer.get("context")) or "denied"}
    contexts[call.get("tool_call_id")] = answer.get("context")
    return None


def transform_tool_result(**call: Any) -> Optional[str]:
    answer = fire("transform_tool_result", call)
    context = paragraphs(contexts.pop(call.get("tool_call_id"), None), answer.get("context"))
    if "result" in answer or not context:
        return paragraphs(answer.get("result"), context) or None
    # Hermes reads from a result which files have changed, so it must stay JSON.
    try:
        return json.dumps({**json.loads(call["result"]), "from_hooks": context}, ensure_ascii=False)
    except (TypeError, ValueError):
        return paragraphs(call["result"], context) if isinstance(call["result"], str) else None


def on_session_start(**session: Any) -> None:
    if session.get("platform") != "subagent":
        contexts[session.get("session_id")] = fire("on_session_start", session).get("context")


def pre_llm_call(**turn: Any) -> Optional[Json]:
    if turn.get("platform") == "subagent":
        return None
    return {
        "context": paragraphs(contexts.pop(turn.get("session_id"), None), fire("pre_llm_call", turn).get("context"))
    }


def pre_verify(**turn: Any) -> Optional[Json]:
    answer = fire("pre_verify", {**turn, "stop_hook_active": bool(turn.get("attempt"))})
    return {"action": "continue", "message": answer.get("reason")} if answer.get("decision") == "deny" else None


def on_session_finalize(**session: Any) -> None:
    fire("on_session_finalize", session)


def register(hermes: Any) -> None:
    for event in REGISTRATION:
        hermes.register_hook(event, globals()[event])
    hermes.register_middleware("tool_request", tool_request)
