import { gate, paragraphs, report, rewrite } from "../shared/pipe.mjs";

/** @typedef {(input: any, output: any) => Promise<void>} Hook */

/**
 * @param {{client: any, directory: string}} opencode
 * @returns {Promise<Record<string, Hook>>}
 */
export const Hookrun = async ({ client, directory }) => {
  /** @type {string[]} */
  let servers = [];
  /** Context from before a tool, by call, until there is a result to add it to. */
  const toolContexts = new Map();
  /** The answer to each session's start, until its first prompt. */
  const starts = new Map();
  /** The sessions of subagents, which neither start nor stop the user's. */
  const subagents = new Set();
  /** The sessions that a hook has sent back to work. */
  const sentBack = new Set();

  /** @param {string | undefined} message */
  async function show(message) {
    if (!message) return;
    try {
      await client.tui.showToast({ body: { message, variant: "warning" } });
    } catch {
      console.error(message);
    }
  }

  /**
   * @param {typeof gate} send
   * @param {string} event
   * @param {object} payload
   */
  async function fire(send, event, payload) {
    const answer = await send(event, directory, { ...payload, mcp_servers: servers });
    void show(answer.message);
    return answer;
  }

  /** @param {string} id */
  async function stop(id) {
    const payload = { input: { sessionID: id }, stop_hook_active: sentBack.delete(id) };
    const answer = await fire(report, "session.idle", payload);
    if (answer.decision !== "deny") return;
    sentBack.add(id);
    await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: answer.reason }] } });
  }

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },

    "tool.execute.before": async (input, output) => {
      const answer = await fire(gate, "tool.execute.before", { input, output });
      if (answer.decision === "deny") throw new Error(paragraphs(answer.reason, answer.context));
      if (answer.input) rewrite(output.args, answer.input);
      if (answer.context) toolContexts.set(input.callID, answer.context);
    },

    "tool.execute.after": async (input, output) => {
      const answer = await fire(report, "tool.execute.after", { input, output });
      const context = paragraphs(toolContexts.get(input.callID), answer.context);
      toolContexts.delete(input.callID);
      // An MCP tool's result is a list of blocks, and any other's is text.
      if (Array.isArray(output.content)) {
        if (answer.result) output.content.splice(0, Infinity, { type: "text", text: answer.result });
        if (context) output.content.push({ type: "text", text: context });
      } else if (answer.result || context) {
        output.output = paragraphs(answer.result ?? output.output, context);
      }
    },

    "chat.message": async (input, output) => {
      const start = await starts.get(input.sessionID);
      const answer = await fire(gate, "chat.message", { input, output });
      if (answer.decision === "deny") {
        // OpenCode shows only "Unexpected server error" for what is thrown here.
        await show(answer.reason);
        throw new Error(answer.reason);
      }
      const part = output.parts.filter((/** @type {any} */ each) => each.type === "text").at(-1);
      if (!part) return;
      part.text = paragraphs(part.text, start?.context, answer.context);
      starts.delete(input.sessionID);
    },

    "experimental.session.compacting": async (input, output) => {
      const answer = await fire(report, "experimental.session.compacting", { input });
      if (answer.context) output.context.push(answer.context);
    },

    // OpenCode does not wait for this hook, so `opencode run` exits before a blocked stop can take effect.
    event: async ({ event }) => {
      const id = event.properties?.sessionID ?? event.properties?.info?.id;
      if (event.type === "session.created" && event.properties.info?.parentID) {
        subagents.add(id);
      } else if (event.type === "session.created") {
        starts.set(id, fire(report, "session.created", { input: { sessionID: id }, source: "startup" }));
      } else if (event.type === "session.idle" && !subagents.has(id)) {
        await stop(id);
      }
    },
  };
};
