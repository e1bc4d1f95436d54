"""policy.py DIALECT: the one hook of the test projects, for Claude Code's dialect or for jcode's.

It reads only its own dialect's names and keys, so a call that hookrun fails to translate passes unjudged.
"""

import json
import os
import sys
from typing import Any

Json = dict[str, Any]
SHELL = {"claude": "Bash", "jcode": "execute"}
READ = {"claude": "Read", "jcode": "read"}
FILE_TOOLS = {"claude": ["Write", "Edit"], "jcode": ["write", "edit"]}


def deny(reason: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def before_tool(dialect: str, tool: str, given: Json) -> Json:
    if tool == SHELL[dialect]:
        if "forbidden" in given["command"]:
            return deny("REASON-FOR-THE-SHELL")
        if "doubtful" in given["command"]:
            return {"permissionDecision": "ask", "permissionDecisionReason": "REASON-TO-ASK"}
        if "draft" in given["command"]:
            return {"updatedInput": {**given, "command": "touch final"}}
    elif tool in FILE_TOOLS[dialect]:
        folder, name = os.path.split(given["file_path"])
        if folder.endswith("/my app/protected") and name.endswith(".txt"):
            return deny(f"REASON-FOR-{name}")
        if given.get("content", "").strip() == "draft":
            return {"updatedInput": {**given, "content": "final"}}
    elif tool == READ[dialect] and given["file_path"].endswith("/private.txt"):
        return deny("REASON-FOR-THE-READ")
    elif tool == "mcp__my-db__touch" and "forbidden" in given["path"]:
        return deny("REASON-FOR-MCP")
    elif tool == "mcp__my-db__touch" and "draft" in given["path"]:
        return {"updatedInput": {"path": given["path"].replace("draft", "final")}}
    return {}


def after_tool(dialect: str, given: Json) -> Json:
    command = given.get("command", "")
    if "harmless" in command:
        return {"additionalContext": "CONTEXT-AFTER-THE-TOOL"}
    if "secret" in command and dialect == "claude":
        return {"updatedToolOutput": {"stdout": "REDACTED", "stderr": "", "interrupted": False}}
    if "secret" in command:
        return {"modifiedResult": "REDACTED"}
    if "untidy" in command:
        refuse("FEEDBACK-AFTER-THE-TOOL")
    return {}


def first_command(payload: Json) -> str:
    """Reads the transcript as hooks for Claude Code do."""
    with open(payload["transcript_path"]) as transcript:
        contents = [json.loads(line)["message"]["content"] for line in transcript]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return next((block["input"]["command"] for block in blocks if block.get("name") == "Bash"), "")


def refuse(reason: str) -> None:
    print(reason, file=sys.stderr)
    sys.exit(2)


def main(dialect: str) -> None:
    payload = json.load(sys.stdin)
    # Copilot CLI runs Claude Code's files by itself too, and these checks are about what hookrun does.
    if "HOOKRUN_DEPTH" not in os.environ:
        return
    event = payload["hook_event_name"]
    fields: Json = {}
    if event == "PreToolUse":
        fields = before_tool(dialect, payload["tool_name"], payload["tool_input"])
    elif event == "PostToolUse":
        fields = after_tool(dialect, payload["tool_input"])
    elif event == "SessionStart":
        fields = {"additionalContext": "CONTEXT-FOR-THE-SESSION"}
    elif event == "UserPromptSubmit" and os.path.exists("no-prompts"):
        os.rename("no-prompts", "prompt-seen")
        refuse("REASON-FOR-THE-PROMPT")
    elif event == "UserPromptSubmit":
        fields = {"additionalContext": "CONTEXT-FOR-THE-PROMPT"}
    elif event == "Stop" and not payload.get("stop_hook_active"):
        refuse(f"REASON-TO-GO-ON HAVING-SEEN-{first_command(payload) if dialect == 'claude' else ''}")
    if fields:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


if __name__ == "__main__":
    main(sys.argv[1])
