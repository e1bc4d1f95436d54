"""What the Python conversations share: their arguments, the model's replies, and a user who answers questions."""

import json
import sys
from pathlib import Path

from glue import Hookrun

TESTS = Path(__file__).resolve().parents[1]
MCP_SERVER = [sys.executable, str(TESTS / "hosts/mcp_server.py")]

project, session = Path(sys.argv[1]), Path(sys.argv[2])
script = json.load(sys.stdin)


def user_agrees(reason: str) -> bool:
    return reason.endswith("yes")


def hookrun_for(example: str, **keys: str) -> Hookrun:
    return Hookrun(TESTS.parent / "docs/examples" / example / "profile.toml", project, session, user_agrees, **keys)
