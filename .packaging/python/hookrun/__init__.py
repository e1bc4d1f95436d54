"""Hooks for your agent, through the `hookrun` program that is installed with this package.

with hookrun.Session(profile="myagent.toml") as session:
    call = session.before_tool("run_command", {"cmd": "ls"})
    for_model = call.refusal or session.after_tool(call, run_command(**call.input))
"""

from .schemas import Decision, EventName, HookOutcome, HookRun, Notice, Verdict
from .session import Halt, Session, ToolCall

__all__ = ["Decision", "EventName", "Halt", "HookOutcome", "HookRun", "Notice", "Session", "ToolCall", "Verdict"]
