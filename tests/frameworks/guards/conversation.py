"""A hook for every event. It notes each payload, and gives each kind of answer once."""

import json
import os
import sys
from pathlib import Path

payload = json.load(sys.stdin)
event = payload["hook_event_name"]
command = payload.get("tool_input", {}).get("command", "")
with open(Path.home() / "events.jsonl", "a") as events:
    events.write(json.dumps(payload) + "\n")


def answer(**fields: object) -> None:
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


if event == "SessionStart":
    print(f"context for {payload['source']}")
    Path(os.environ["CLAUDE_ENV_FILE"]).write_text("export FROM_HOOK=exported\n")
elif event in ("UserPromptSubmit", "SubagentStart", "PostToolUseFailure"):
    answer(additionalContext=f"context for {event}")
elif event == "PreToolUse" and command.startswith("touch asked"):
    answer(permissionDecision="ask", permissionDecisionReason=command)
elif event == "PreToolUse" and command == "touch draft":
    answer(updatedInput={"command": "touch final"})
elif event == "PostToolUse" and command == "cat token":
    answer(updatedToolOutput={**payload["tool_response"], "stdout": "[redacted]"})
elif event == "Stop":
    # As published hooks do, it learns from the transcript whether the tests were run.
    if "touch tested" not in Path(payload["transcript_path"]).read_text():
        print("run the tests first", file=sys.stderr)
        sys.exit(2)
