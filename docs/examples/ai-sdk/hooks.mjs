// Hooks for the Vercel AI SDK. Make one `Hooks` for the agent, and one with an `agent_type` for each subagent.
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { generateText } from "ai";

/** @typedef {import("ai").ModelMessage} Message */
/** @typedef {{ model: import("ai").LanguageModel, tools: Record<string, any>, longestHistory: number }} Agent */
const fromUser = (/** @type {string} */ content) => /** @type {Message} */ ({ role: "user", content });

export class Hooks {
  /** @param {string} project @param {string} session @param {(reason: string) => Promise<boolean>} ask */
  constructor(project, session, ask, subagent = {}) {
    this.flags = [`--profile=${import.meta.dirname}/profile.toml`, `--project=${project}`, `--session=${session}`];
    this.common = { session_id: basename(session), cwd: project, ...subagent };
    this.ask = ask;
  }
  /** @param {string} event @param {object} fields */
  fire(event, fields) {
    const options = { input: JSON.stringify({ ...this.common, ...fields }), maxBuffer: Infinity };
    const decision = JSON.parse(spawnSync("hookrun", ["fire", event, ...this.flags], options).stdout.toString());
    if (decision.error || decision.halt) throw new Error(decision.error?.message ?? decision.halt);
    for (const text of decision.messages) console.log(text);
    for (const notice of decision.notices) console.log(notice.message);
    return decision;
  }
  /** @param {string} name @param {(input: any, envFile: string | null) => Promise<string>} execute */
  guard(name, execute) {
    return async (/** @type {object} */ input, /** @type {{ toolCallId: string }} */ options) => {
      const call = { tool_name: name, tool_input: input, tool_use_id: options.toolCallId };
      const before = this.fire("PreToolUse", call);
      const refused = before.decision === "ask" && !(await this.ask(before.reason));
      if (before.decision === "deny" || refused) return `Denied: ${before.reason}`;
      call.tool_input = before.updated_input ?? input;
      const { event, key, text } = await execute(call.tool_input, before.env_file).then(
        (result) => ({ event: "PostToolUse", key: "tool_response", text: result }),
        (error) => ({ event: "PostToolUseFailure", key: "error", text: String(error) }),
      );
      const after = this.fire(event, { ...call, [key]: text });
      return [after.updated_result_text ?? text, ...before.context, ...after.context, ...after.feedback].join("\n");
    };
  }
  /** @param {Agent} agent @param {Message[]} history @param {string} prompt */
  async turn({ model, tools }, history, prompt, start = "UserPromptSubmit", stop = "Stop") {
    let decision = this.fire(start, { prompt });
    if (decision.decision === "deny") throw new Error(decision.reason);
    history.push(fromUser([prompt, ...decision.context].join("\n")));
    for (let attempt = 0; ; attempt++) {
      const result = await generateText({ model, tools, messages: history, stopWhen: () => false });
      history.push(...result.responseMessages);
      decision = this.fire(stop, { stop_hook_active: attempt > 0, last_assistant_message: result.text });
      if (decision.decision !== "deny" || attempt === 4) return result.text; // Some hooks never relent.
      history.push(fromUser(decision.reason));
    }
  }
  /** @param {Agent} agent @param {string[]} prompts */
  async converse(agent, prompts) {
    let history = this.fire("SessionStart", { source: "startup" }).context.map(fromUser);
    for (const prompt of prompts) {
      if (history.length > agent.longestHistory) {
        this.fire("PreCompact", { trigger: "auto" });
        const messages = [...history, fromUser("Summarize this conversation.")];
        const summary = await generateText({ model: agent.model, messages });
        history = [summary.text, ...this.fire("SessionStart", { source: "compact" }).context].map(fromUser);
      }
      await this.turn(agent, history, prompt);
    }
    this.fire("SessionEnd", { reason: "other" });
  }
}
