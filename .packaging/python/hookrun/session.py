"""One conversation's calls to `hookrun fire`."""

from __future__ import annotations

import copy
import inspect
import json
import logging
import os
import tempfile
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .decision import read_decision, refusal
from .program import Run, installed_program
from .schemas import Decision, EventName

LOGGER = logging.getLogger("hookrun")
Result = TypeVar("Result")


class Halt(Exception):
    """A hook ended the turn. The message is its reason."""


@dataclass(frozen=True)
class ToolCall:
    """A call of a tool, as the hooks left it."""

    name: str
    id: str
    input: Any
    """What to run the tool with. A hook may have rewritten it."""
    refusal: str | None
    """What to tell the model in place of running the tool. None means go ahead."""
    decision: Decision


class Session:
    """The hooks of one conversation. Calls may run at the same time, from threads or tasks."""

    def __init__(
        self,
        *,
        profile: str | os.PathLike[str] | None = None,
        project: str | os.PathLike[str] | None = None,
        ask: Callable[[str, ToolCall], bool | Awaitable[bool]] | None = None,
        show: Callable[[str], object] = LOGGER.warning,
        timeout: float = 660,
        folder: str | os.PathLike[str] | None = None,
        fields: Mapping[str, Any] | None = None,
        flags: Sequence[str] = (),
        program: str | os.PathLike[str] | None = None,
    ) -> None:
        """
        :param profile: The file that declares your agent's tools.
        :param project: The project's root. By default hookrun looks for it above the working folder.
        :param ask: Puts a hook's question to the user. Only `True` lets the call run, and without `ask` it is refused.
        :param show: Shows the user each message of a hook, and each notice once.
        :param timeout: The seconds after which a call is refused. The default outlasts a hook's own ten minutes.
        :param folder: Keeps the transcript there, to resume from. By default it is temporary, and `close` deletes it.
        :param fields: Keys for every payload, such as your own `session_id`, or the `cwd` inside a container.
        :param flags: More options of `hookrun fire`, such as `--fail-closed`.
        :param program: Runs this in place of the program that came with the package.
        """
        self._ask, self._show, self._timeout, self._program = ask, show, timeout, program
        # The program always starts here, so that relative paths keep their meaning after a `chdir`.
        self._start = os.getcwd()
        self._temporary = None
        if folder is None:
            self._temporary = tempfile.TemporaryDirectory(prefix="hookrun-")
            folder = self._temporary.name
        paths = {"--session": folder, "--project": project, "--profile": profile}
        self._flags = [f"{flag}={os.fspath(path)}" for flag, path in paths.items() if path is not None] + list(flags)
        self._fields = {"session_id": str(uuid.uuid4()), "cwd": os.path.abspath(project or "."), **(fields or {})}
        self._shown_notices: set[str] = set()
        self._parent: Session | None = None
        self._is_closed = False

    def fire(self, event: EventName, /, **fields: Any) -> Decision:
        """Runs an event's hooks. Any failure of hookrun gives a `deny`, with the notice `hookrun-failed`."""
        try:
            decision = read_decision(self._run(event, fields).wait(self._timeout))
        except Exception as cause:
            decision = refusal(event, cause)
        self._tell_user(decision)
        return decision

    async def fire_async(self, event: EventName, /, **fields: Any) -> Decision:
        """As `fire`. Cancelling it ends hookrun and its hooks."""
        try:
            decision = read_decision(await self._run(event, fields).wait_async(self._timeout))
        except Exception as cause:
            decision = refusal(event, cause)
        self._tell_user(decision)
        return decision

    def before_tool(self, name: str, input: Any, id: str | None = None) -> ToolCall:
        """Fires `PreToolUse`, and asks the user if a hook wants that. Raises `Halt` if a hook ends the turn."""
        id = id or str(uuid.uuid4())
        call = judged_call(name, input, id, self.fire("PreToolUse", tool_name=name, tool_input=input, tool_use_id=id))
        return replace(call, refusal=None) if self._put_question(call) is True else call

    async def before_tool_async(self, name: str, input: Any, id: str | None = None) -> ToolCall:
        """As `before_tool`. Only here may `ask` be async."""
        id = id or str(uuid.uuid4())
        decision = await self.fire_async("PreToolUse", tool_name=name, tool_input=input, tool_use_id=id)
        call = judged_call(name, input, id, decision)
        answer = self._put_question(call)
        if inspect.isawaitable(answer):
            answer = await answer
        return replace(call, refusal=None) if answer is True else call

    def after_tool(self, call: ToolCall, result: Result, *, failed: bool = False) -> Result | str:
        """Reports a result, which is text or JSON data. Gives what to tell the model, or raises `Halt`."""
        event, fields = result_event(call, result, failed)
        return for_model(call, result, self.fire(event, **fields))

    async def after_tool_async(self, call: ToolCall, result: Result, *, failed: bool = False) -> Result | str:
        """As `after_tool`."""
        event, fields = result_event(call, result, failed)
        return for_model(call, result, await self.fire_async(event, **fields))

    def subagent(self, agent_type: str, agent_id: str | None = None) -> Session:
        """The same conversation, for the events of one subagent."""
        child = copy.copy(self)
        child._parent = self
        child._fields = {**self._fields, "agent_type": agent_type, "agent_id": agent_id or str(uuid.uuid4())}
        return child

    def close(self) -> None:
        """Deletes the temporary folder, and refuses later calls. It fires no event."""
        self._is_closed = True
        if self._temporary is not None and self._parent is None:
            self._temporary.cleanup()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _is_open(self) -> bool:
        return not self._is_closed and (self._parent is None or self._parent._is_open())

    def _run(self, event: str, fields: dict[str, Any]) -> Run:
        if not self._is_open():
            raise ValueError("the session is closed")
        program = installed_program() if self._program is None else os.fspath(self._program)
        payload = json.dumps(self._fields | fields).encode()
        return Run([program, "fire", *self._flags, "--", event], self._start, payload)

    def _tell_user(self, decision: Decision) -> None:
        for message in decision["messages"]:
            self._show(message)
        for notice in decision["notices"]:
            if notice["message"] not in self._shown_notices:
                self._shown_notices.add(notice["message"])
                self._show(notice["message"])

    def _put_question(self, call: ToolCall) -> bool | Awaitable[bool]:
        if call.decision["decision"] != "ask" or self._ask is None:
            return False
        return self._ask(reason_of(call.decision), call)


def reason_of(decision: Decision) -> str:
    return decision["reason"] or "A hook asks for the user's consent"


def judged_call(name: str, given: Any, id: str, decision: Decision) -> ToolCall:
    """An `ask` counts as refused, until the user agrees."""
    if decision["halt"] is not None:
        raise Halt(decision["halt"])
    denial = None
    if decision["decision"] not in ("none", "allow"):
        denial = "\n".join([f"Denied: {reason_of(decision)}", *decision["context"]])
    rewrite = decision["updated_input"]
    return ToolCall(name, id, given if rewrite is None else rewrite, denial, decision)


def result_event(call: ToolCall, result: object, failed: bool) -> tuple[EventName, dict[str, Any]]:
    fields = {"tool_name": call.name, "tool_input": call.input, "tool_use_id": call.id}
    if failed:
        return "PostToolUseFailure", {**fields, "error": as_text(result)}
    return "PostToolUse", {**fields, "tool_response": result}


def for_model(call: ToolCall, result: Result, decision: Decision) -> Result | str:
    """The result itself, unless a hook replaced it or added to it."""
    if decision["halt"] is not None:
        raise Halt(decision["halt"])
    additions = [*call.decision["context"], *decision["context"], *decision["feedback"]]
    text = decision["updated_result_text"]
    if text is None:
        if not additions:
            return result
        text = as_text(result)
    return "\n".join([text, *additions])


def as_text(result: object) -> str:
    if isinstance(result, (str, BaseException)):
        return str(result)
    return json.dumps(result, ensure_ascii=False, default=str)
