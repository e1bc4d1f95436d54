"""What the Python conversations share: their arguments, the model's replies, and a user who answers questions."""

import json
import sys
from pathlib import Path

from hookrun import Session, ToolCall

TESTS = Path(__file__).resolve().parents[1]
MCP_SERVER = [sys.executable, str(TESTS / "hosts/mcp_server.py")]

project, program = Path(sys.argv[1]), Path(sys.argv[2])
script = json.load(sys.stdin)


def user_agrees(reason: str, _: ToolCall) -> bool:
    return reason.endswith("yes")


def session_for(example: str, **fields: str) -> Session:
    profile = TESTS.parent / "docs/examples" / example / "profile.toml"
    return Session(profile=profile, project=project, ask=user_agrees, show=print, fields=fields, program=program)
