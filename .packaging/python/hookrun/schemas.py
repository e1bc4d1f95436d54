# Written by `make types` from docs/schemas.

from __future__ import annotations

from typing import Any, Literal, TypedDict

Verdict = Literal["none", "allow", "ask", "deny"]
"""In rising strength: deny beats ask beats allow beats none."""


class Notice(TypedDict):
    code: str
    """A code for a run or for trust, or one of `validate`'s."""
    message: str
    source: str
    """The file that the notice is about."""
    for_model: str
    """What the model may be told. `message` is for the user: it can quote a hook's command and its stderr."""


HookOutcome = Literal["ok", "denied", "failed", "timed-out", "async", "skipped"]


EventName = Literal["PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PermissionDenied", "PostToolBatch", "UserPromptSubmit", "UserPromptExpansion", "Stop", "SubagentStart", "SubagentStop", "SessionStart", "SessionEnd", "PreCompact", "PostCompact", "Notification", "Interrupt", "PreModelSwitch", "PostModelSwitch", "TaskCreated", "TaskCompleted", "TeammateIdle", "ConfigChange", "Elicitation", "ElicitationResult", "WorktreeCreate", "WorktreeRemove", "FileChanged", "CwdChanged", "Setup", "StopFailure", "InstructionsLoaded", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand", "PostModelTurn", "BeforeModel", "AfterModel", "BeforeToolSelection", "afterAgentResponse", "afterAgentThought", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen", "errorOccurred", "userPromptTransformed", "preMcpToolCall", "TodoCreated", "TodoCompleted", "SessionDelete", "PostInvocation"]


class HookRun(TypedDict):
    dialect: str
    source: str
    line: int
    command: str
    outcome: HookOutcome
    exit_code: int | None
    duration_ms: float


class Decision(TypedDict):
    """The folded answer of all the hooks for one event."""

    version: int
    event: str
    decision: Verdict
    """On `Stop`, `deny` means keep working."""
    reason: str | None
    """The reasons given with the winning decision, one a line."""
    updated_input: Any
    """The tool input to run with, in the caller's spelling."""
    updated_result: Any
    """What the model should get in place of the tool's result."""
    context: list[str]
    """Text for the model."""
    feedback: list[str]
    """Complaints for the model about a tool that already ran."""
    messages: list[str]
    """Text for the user."""
    halt: str | None
    """The reason to end the turn."""
    notices: list[Notice]
    """Hooks that failed or were left out."""
    hooks: list[HookRun]
    """The hooks that matched, in run order."""
    updated_result_text: str | None
    """`updated_result` as the text to give the model."""
    env_file: str | None
    """A shell script of the hooks' exports, to source before each shell command. It needs `--session`."""
    extra: dict[str, Any]
    """The fields of the answers that have no key of their own, by Claude Code's names."""
