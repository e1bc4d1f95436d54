"""An agent's turn with hooks. Usage: agent.py PROMPT [COMMAND...]

The commands stand in for a model, which asks to run each and then tries to stop.
"""

import json
import os
import subprocess
import sys
from typing import Any

GO_AHEAD, DENY, ASK = 0, 2, 3
shown_notices: set[str] = set()


class Halt(Exception):
    """A hook ended the turn."""


def fire(event: str, **fields: Any) -> tuple[int, dict[str, Any]]:
    """Fires an event, passes on what is for the model and the user, and gives the exit code and the decision."""
    payload = {"session_id": "example", "cwd": os.getcwd(), **fields}
    try:
        done = subprocess.run(
            ["hookrun", "fire", event, "--project", "."], input=json.dumps(payload).encode(), capture_output=True
        )
    except OSError:
        done = subprocess.CompletedProcess([], 1)
    if done.returncode not in (GO_AHEAD, DENY, ASK):
        print(f"user: hookrun failed on {event}")
        return done.returncode, {"reason": "the hooks could not run"}
    decision: dict[str, Any] = json.loads(done.stdout)
    for text in decision["context"] + decision["feedback"]:
        print(f"model: {text}")
    for text in decision["messages"]:
        print(f"user: {text}")
    for notice in decision["notices"]:
        if notice["message"] not in shown_notices:
            shown_notices.add(notice["message"])
            print(f"user: {notice['message']}")
    if decision["halt"] is not None:
        raise Halt(decision["halt"])
    return done.returncode, decision


def user_agrees(reason: str) -> bool:
    print(f"user: allow it? {reason}")
    return sys.stdin.readline().strip() == "y"


def run_tool(command: str) -> None:
    tool_input = {"command": command}
    code, decision = fire("PreToolUse", tool_name="Bash", tool_input=tool_input)
    # Only 0 lets a call through, or the user's yes after a 3.
    if code != GO_AHEAD and not (code == ASK and user_agrees(decision["reason"] or command)):
        print(f"model: denied: {decision['reason'] or 'the user said no'}")
        return
    if decision["updated_input"] is not None:
        tool_input = decision["updated_input"]
    done = subprocess.run(["sh", "-c", tool_input["command"]], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    result = done.stdout.decode().strip()
    event, key = ("PostToolUse", "tool_response") if done.returncode == 0 else ("PostToolUseFailure", "error")
    _, decision = fire(event, tool_name="Bash", tool_input=tool_input, **{key: result})
    if decision.get("updated_result_text") is not None:
        result = decision["updated_result_text"]
    print(f"model: result: {result}")


def turn(prompt: str, commands: list[str]) -> None:
    code, decision = fire("UserPromptSubmit", prompt=prompt)
    if code != GO_AHEAD:
        print(f"user: prompt refused: {decision['reason']}")
        return
    for command in commands:
        run_tool(command)
    # On Stop only 2 means keep working. The limit is for a hook that never relents.
    for attempt in range(5):
        code, decision = fire("Stop", stop_hook_active=attempt > 0)
        if code != DENY:
            break
        print(f"model: keep working: {decision['reason']}")
    print("user: done")


if __name__ == "__main__":
    try:
        turn(sys.argv[1], sys.argv[2:])
    except Halt as halt:
        print(f"user: halted: {halt}")
