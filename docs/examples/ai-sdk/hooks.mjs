// Hooks for the Vercel AI SDK. A subagent's tools and turn take `session.subagent(name)`.
import { generateText } from "ai";
import { Halt } from "hookrun";

/** @import { LanguageModel, ModelMessage } from "ai" */
/** @import { EventName, Payload, Session } from "hookrun" */
/** @typedef {{ model: LanguageModel, tools: Record<string, any>, longestHistory: number }} Agent */

/**
 * Gives a tool's `execute`.
 * @param {Session} session @param {string} name @param {(input: any, envFile: string | null) => Promise<string>} run
 */
export function guarded(session, name, run) {
  /** @param {object} input @param {{ toolCallId: string, abortSignal?: AbortSignal }} options */
  return async (input, { toolCallId, abortSignal: signal }) => {
    const call = await session.beforeTool(name, input, { id: toolCallId, signal });
    if (call.refusal) return call.refusal;
    return run(call.input, call.decision.env_file).then(
      (result) => session.afterTool(call, result, { signal }),
      (error) => session.afterTool(call, String(error), { failed: true, signal }),
    );
  };
}

/** @param {string} content @returns {ModelMessage} */
const fromUser = (content) => ({ role: "user", content });

/** @param {Session} session @param {EventName} event @param {Payload} fields */
async function fire(session, event, fields) {
  const decision = await session.fire(event, fields);
  if (decision.halt !== null) throw new Halt(decision.halt);
  return decision;
}

/**
 * @param {Session} session @param {Agent} agent @param {ModelMessage[]} history @param {string} prompt
 * @param {EventName} start @param {EventName} stop
 */
export async function turn(session, { model, tools }, history, prompt, start = "UserPromptSubmit", stop = "Stop") {
  let decision = await fire(session, start, { prompt });
  if (decision.decision === "deny") throw new Error(String(decision.reason));
  history.push(fromUser([prompt, ...decision.context].join("\n")));
  for (let attempt = 0; ; attempt++) {
    const result = await generateText({ model, tools, messages: history, stopWhen: () => false });
    history.push(...result.responseMessages);
    decision = await fire(session, stop, { stop_hook_active: attempt > 0, last_assistant_message: result.text });
    if (decision.decision !== "deny" || attempt === 4) return result.text; // Some hooks never relent.
    history.push(fromUser(String(decision.reason)));
  }
}

/** @param {Session} session @param {Agent} agent @param {string[]} prompts */
export async function converse(session, agent, prompts) {
  let history = (await fire(session, "SessionStart", { source: "startup" })).context.map(fromUser);
  for (const prompt of prompts) {
    if (history.length > agent.longestHistory) {
      await fire(session, "PreCompact", { trigger: "auto" });
      const messages = [...history, fromUser("Summarize this conversation.")];
      const summary = await generateText({ model: agent.model, messages });
      const { context } = await fire(session, "SessionStart", { source: "compact" });
      history = [summary.text, ...context].map(fromUser);
    }
    await turn(session, agent, history, prompt);
  }
  await fire(session, "SessionEnd", { reason: "other" });
}
