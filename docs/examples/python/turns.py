"""The events around a conversation's turns, for any Python framework.

`run` gives the model a text, lets it work, and returns its last message.
"""

from collections.abc import Callable, Sequence
from typing import Any

from hookrun import Decision, EventName, Halt, Session


def fire(session: Session, event: EventName, **fields: Any) -> Decision:
    decision = session.fire(event, **fields)
    if decision["halt"] is not None:
        raise Halt(decision["halt"])
    return decision


def turn(
    session: Session,
    run: Callable[[str], str],
    prompt: str,
    context: Sequence[str] = (),
    start: EventName = "UserPromptSubmit",
    stop: EventName = "Stop",
) -> None:
    decision = fire(session, start, prompt=prompt)
    if decision["decision"] == "deny":
        raise PermissionError(decision["reason"])
    texts = [*context, prompt]
    for attempt in range(5):  # The limit is for a hook that never relents.
        reply = run("\n".join([*texts, *decision["context"]]))
        decision = fire(session, stop, stop_hook_active=attempt > 0, last_assistant_message=reply)
        if decision["decision"] != "deny":
            break
        texts = [str(decision["reason"])]


def converse(session: Session, run: Callable[[str], str], prompts: list[str]) -> None:
    context = fire(session, "SessionStart", source="startup")["context"]
    for prompt in prompts:
        turn(session, run, prompt, context)
        context = []
    fire(session, "SessionEnd", reason="other")
