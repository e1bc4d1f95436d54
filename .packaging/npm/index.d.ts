import type { Decision, EventName, Payload } from "./schemas";

export type { Decision, EventName, HookOutcome, HookRun, Notice, Payload, Verdict } from "./schemas";

/** The native hookrun program. Spawn it directly: no second Node process is needed. */
export const binaryPath: string;

/** A hook ended the turn. The message is its reason. */
export class Halt extends Error {}

/** A call of a tool, as the hooks left it. */
export interface ToolCall<Input = unknown> {
  name: string;
  id: string;
  /** What to run the tool with. A hook may have rewritten it. */
  input: Input;
  /** What to tell the model in place of running the tool. Null means go ahead. */
  refusal: string | null;
  decision: Decision;
}

export interface SessionOptions {
  /** The file that declares your agent's tools. */
  profile?: string;
  /** The project's root. By default hookrun looks for it above the working folder. */
  project?: string;
  /** Puts a hook's question to the user. Only `true` lets the call run, and without `ask` it is refused. */
  ask?: (reason: string, call: ToolCall) => boolean | Promise<boolean>;
  /** Shows the user each message of a hook, and each notice once. The default is `console.warn`. */
  show?: (text: string) => void;
  /** After this long a call is refused. The default, 11 minutes, outlasts a hook's own ten. */
  timeoutMs?: number;
  /** Keeps the transcript there, to resume from. By default it is temporary, and `close` deletes it. */
  folder?: string;
  /** Keys for every payload, such as your own `session_id`, or the `cwd` inside a container. */
  fields?: Payload;
  /** More options of `hookrun fire`, such as `--fail-closed`. */
  flags?: string[];
  /** Runs this in place of the program that came with the package. */
  program?: string;
}

export interface CallOptions {
  /** Ends hookrun and its hooks. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The hooks of one conversation. Calls may run at the same time. */
export class Session {
  constructor(options?: SessionOptions);
  /** Runs an event's hooks. Any failure of hookrun gives a `deny`, with the notice `hookrun-failed`. */
  fire(event: EventName, fields?: Payload, options?: CallOptions): Promise<Decision>;
  /** Fires `PreToolUse`, and asks the user if a hook wants that. Rejects with `Halt` if a hook ends the turn. */
  beforeTool<Input>(name: string, input: Input, options?: CallOptions & { id?: string }): Promise<ToolCall<Input>>;
  /** Reports a result, which is text or JSON data. Gives what to tell the model, or rejects with `Halt`. */
  afterTool<Result>(
    call: ToolCall,
    result: Result,
    options?: CallOptions & { failed?: boolean },
  ): Promise<Result | string>;
  /** The same conversation, for the events of one subagent. */
  subagent(agentType: string, agentId?: string): Session;
  /** Deletes the temporary folder, and refuses later calls. It fires no event. */
  close(): void;
}
