"""Reading what the program printed, and the refusal that stands in for it when the program failed."""

from __future__ import annotations

import json
from subprocess import CompletedProcess
from typing import Any, cast

from .schemas import Decision

EXIT_CODES = {"none": 0, "allow": 0, "deny": 2, "ask": 3}
LONGEST_QUOTE = 500


def refusal(event: str, cause: object) -> Decision:
    reason = f"hookrun failed: {cause}"
    # No hook has seen the result, so it may hold what one would have hidden.
    result = f"The tool ran, but its result is withheld. {reason}" if event.startswith("PostToolUse") else None
    return {
        "version": 1,
        "event": event,
        "decision": "deny",
        "reason": reason,
        "updated_input": None,
        "updated_result": result,
        "updated_result_text": result,
        "context": [],
        "feedback": [],
        "messages": [],
        # On these events a deny alone means "keep working", and the agent could never stop.
        "halt": reason if event in ("Stop", "SubagentStop") else None,
        "notices": [{"code": "hookrun-failed", "message": reason, "source": "", "for_model": reason}],
        "hooks": [],
        "env_file": None,
        "extra": {},
    }


def read_decision(ended: CompletedProcess[bytes]) -> Decision:
    """Raises ValueError with the cause, unless the output is a whole decision and the exit code agrees with it."""
    code = ended.returncode
    if code < 0:
        raise ValueError(f"it was killed by signal {-code}")
    if code not in EXIT_CODES.values():
        raise ValueError(f"it exited with {code}: {quote(ended.stderr)}")
    try:
        printed = json.loads(ended.stdout.decode())
    except ValueError:
        printed = None
    if not is_whole(printed):
        raise ValueError(f"it exited with {code} and printed no decision: {quote(ended.stdout or ended.stderr)}")
    word = printed["decision"]
    if word not in EXIT_CODES:
        raise ValueError(f'its decision "{word}" is unknown')
    if EXIT_CODES[word] != code:
        raise ValueError(f'it exited with {code}, but its decision is "{word}"')
    return cast(Decision, printed)


def is_whole(printed: Any) -> bool:
    if not isinstance(printed, dict) or printed.get("version") != 1:
        return False
    for key, sample in refusal("", "").items():
        if key not in printed or (isinstance(sample, list) and not isinstance(printed[key], list)):
            return False
    return all(isinstance(notice, dict) and "message" in notice for notice in printed["notices"])


def quote(output: bytes) -> str:
    return output.decode(errors="replace").strip()[:LONGEST_QUOTE] or "no output"
