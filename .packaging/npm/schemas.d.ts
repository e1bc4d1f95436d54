// Written by `make types` from docs/schemas.

/**
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "HookOutcome".
 */
export type HookOutcome = "ok" | "denied" | "failed" | "timed-out" | "async" | "skipped";
/**
 * In rising strength: deny beats ask beats allow beats none.
 *
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "Verdict".
 */
export type Verdict = "none" | "allow" | "ask" | "deny";
/**
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "EventName".
 */
export type EventName =
  | "PreToolUse"
  | "PermissionRequest"
  | "PostToolUse"
  | "PostToolUseFailure"
  | "PermissionDenied"
  | "PostToolBatch"
  | "UserPromptSubmit"
  | "UserPromptExpansion"
  | "Stop"
  | "SubagentStart"
  | "SubagentStop"
  | "SessionStart"
  | "SessionEnd"
  | "PreCompact"
  | "PostCompact"
  | "Notification"
  | "Interrupt"
  | "PreModelSwitch"
  | "PostModelSwitch"
  | "TaskCreated"
  | "TaskCompleted"
  | "TeammateIdle"
  | "ConfigChange"
  | "Elicitation"
  | "ElicitationResult"
  | "WorktreeCreate"
  | "WorktreeRemove"
  | "FileChanged"
  | "CwdChanged"
  | "Setup"
  | "StopFailure"
  | "InstructionsLoaded"
  | "DirectoryAdded"
  | "MessageDisplay"
  | "PreSkillShellCommand"
  | "PostModelTurn"
  | "BeforeModel"
  | "AfterModel"
  | "BeforeToolSelection"
  | "afterAgentResponse"
  | "afterAgentThought"
  | "beforeTabFileRead"
  | "afterTabFileEdit"
  | "workspaceOpen"
  | "errorOccurred"
  | "userPromptTransformed"
  | "preMcpToolCall"
  | "TodoCreated"
  | "TodoCompleted"
  | "SessionDelete"
  | "PostInvocation";

/**
 * The folded answer of all the hooks for one event.
 */
export interface Decision {
  version: number;
  event: string;
  /**
   * On `Stop`, `deny` means keep working.
   */
  decision: "none" | "allow" | "ask" | "deny";
  /**
   * The reasons given with the winning decision, one a line.
   */
  reason: string | null;
  /**
   * The tool input to run with, in the caller's spelling.
   */
  updated_input: unknown;
  /**
   * What the model should get in place of the tool's result.
   */
  updated_result: unknown;
  /**
   * Text for the model.
   */
  context: string[];
  /**
   * Complaints for the model about a tool that already ran.
   */
  feedback: string[];
  /**
   * Text for the user.
   */
  messages: string[];
  /**
   * The reason to end the turn.
   */
  halt: string | null;
  /**
   * Hooks that failed or were left out.
   */
  notices: Notice[];
  /**
   * The hooks that matched, in run order.
   */
  hooks: HookRun[];
  /**
   * `updated_result` as the text to give the model.
   */
  updated_result_text: string | null;
  /**
   * A shell script of the hooks' exports, to source before each shell command. It needs `--session`.
   */
  env_file: string | null;
  /**
   * The fields of the answers that have no key of their own, by Claude Code's names.
   */
  extra: {
    [k: string]: unknown;
  };
}
/**
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "Notice".
 */
export interface Notice {
  /**
   * A code for a run or for trust, or one of `validate`'s.
   */
  code: string;
  message: string;
  /**
   * The file that the notice is about.
   */
  source: string;
  /**
   * What the model may be told. `message` is for the user: it can quote a hook's command and its stderr.
   */
  for_model: string;
}
/**
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "HookRun".
 */
export interface HookRun {
  dialect: string;
  source: string;
  line: number;
  command: string;
  outcome: HookOutcome;
  exit_code: number | null;
  duration_ms: number;
}
/**
 * This interface was referenced by `Decision`'s JSON-Schema
 * via the `definition` "Payload".
 */
export interface Payload {
  /**
   * The agent's name for the conversation.
   */
  session_id?: string | null;
  /**
   * The folder that the agent is working in.
   */
  cwd?: string | null;
  /**
   * A standard name, or one that the profile declares. Required on a tool event.
   */
  tool_name?: string | null;
  /**
   * The tool's arguments.
   */
  tool_input?: unknown;
  /**
   * The same before and after one call of a tool.
   */
  tool_use_id?: unknown;
  /**
   * The tool's result; text will do. `tool_result` is read too.
   */
  tool_response?: unknown;
  /**
   * Why the tool or the turn failed.
   */
  error?: unknown;
  /**
   * The calls, each with `tool_name`, `tool_input`, `tool_use_id` and `tool_response`.
   */
  tool_calls?: unknown;
  /**
   * The user's text.
   */
  prompt?: string | null;
  /**
   * The slash command or the skill.
   */
  command_name?: unknown;
  /**
   * A hook has kept this turn going already.
   */
  stop_hook_active?: boolean | null;
  /**
   * The model's last text.
   */
  last_assistant_message?: unknown;
  /**
   * The subagent, on every event of its own.
   */
  agent_id?: unknown;
  /**
   * The subagent's name, on every event of its own. It selects that subagent's hooks.
   */
  agent_type?: unknown;
  /**
   * What caused the event. On `SessionStart`: startup, resume, clear, compact or fork.
   */
  source?: string | null;
  /**
   * What started a compaction: manual or auto.
   */
  trigger?: unknown;
  /**
   * The summary that replaces the conversation.
   */
  compact_summary?: unknown;
  /**
   * The text for the user.
   */
  message?: unknown;
  /**
   * Such as permission_prompt or idle_prompt.
   */
  notification_type?: unknown;
  /**
   * The file.
   */
  file_path?: unknown;
  /**
   * The working folder before.
   */
  old_cwd?: unknown;
  /**
   * The working folder after.
   */
  new_cwd?: unknown;
  /**
   * The new worktree's name.
   */
  name?: unknown;
  /**
   * The worktree's folder.
   */
  worktree_path?: unknown;
  /**
   * The task.
   */
  task_id?: unknown;
  /**
   * The task's title.
   */
  task_subject?: unknown;
  /**
   * Who is idle.
   */
  teammate_name?: unknown;
  /**
   * The MCP server that asks.
   */
  mcp_server_name?: unknown;
  /**
   * The user's answer: accept, decline or cancel.
   */
  action?: unknown;
  /**
   * The model before.
   */
  from_model?: unknown;
  /**
   * The model after.
   */
  to_model?: unknown;
  /**
   * The new piece of the model's text.
   */
  delta?: unknown;
  /**
   * The model's response or thought.
   */
  text?: unknown;
  /**
   * The text of the file that is read.
   */
  content?: unknown;
  /**
   * The changes to the file, each with `old_string` and `new_string`.
   */
  edits?: unknown;
  /**
   * The folder that was added.
   */
  directory?: unknown;
  /**
   * The MCP server.
   */
  serverName?: unknown;
  /**
   * The MCP server's own name for the tool.
   */
  toolName?: unknown;
  /**
   * The MCP tool's arguments.
   */
  arguments?: unknown;
  /**
   * The request to the model.
   */
  llm_request?: unknown;
  /**
   * The model's response.
   */
  llm_response?: unknown;
  /**
   * The project root, unless `--project` gives it.
   */
  project_root?: string | null;
  /**
   * `plan` means plan mode.
   */
  permission_mode?: string | null;
  /**
   * The conversation so far, in Claude Code's form. `--session` keeps one.
   */
  transcript_path?: unknown;
  /**
   * The names of the skills that are in use, as a list. It selects their hooks.
   */
  active_skills?: unknown;
  [k: string]: unknown;
}
