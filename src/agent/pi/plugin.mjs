import { gate, paragraphs, report, rewrite } from "../shared/pipe.mjs";

/** @param {{on: (name: string, handler: (event: any, context: any) => unknown) => void}} pi */
export default function hookrun(pi) {
  /** Context from before a tool, by call, until there is a result to add it to. */
  const toolContexts = new Map();
  /** Context from the session's start and from the prompt, until the turn begins. */
  let turnContext = "";
  /** Whether a hook has sent the model back to work in this turn. */
  let sentBack = false;

  /**
   * @param {any} context
   * @param {string | undefined} message
   */
  function show(context, message) {
    if (!message) return;
    if (context.hasUI) context.ui.notify(message, "warning");
    else console.error(message);
  }

  /**
   * @param {typeof gate} send
   * @param {string} name
   * @param {object} payload
   * @param {any} context
   */
  async function fire(send, name, payload, context) {
    const answer = await send(name, context.cwd, { ...payload, session_id: context.sessionManager?.getSessionId() });
    show(context, answer.message);
    return answer;
  }

  /** @param {string | undefined} content */
  function hiddenMessage(content) {
    return { customType: "hookrun", content, display: false };
  }

  pi.on("tool_call", async (event, context) => {
    const answer = await fire(gate, "tool_call", event, context);
    if (answer.halt) return { block: true, reason: answer.reason ?? answer.halt, terminate: true };
    if (answer.decision === "deny") return { block: true, reason: paragraphs(answer.reason, answer.context) };
    if (answer.decision === "ask" && !context.hasUI) {
      return { block: true, reason: `a hook wants the user to confirm this, and pi cannot ask here: ${answer.reason}` };
    }
    if (answer.decision === "ask" && !(await context.ui.confirm("hookrun", answer.reason))) {
      return { block: true, reason: `the user declined: ${answer.reason}` };
    }
    if (answer.input) rewrite(event.input, answer.input);
    if (answer.context) toolContexts.set(event.toolCallId, answer.context);
    return undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const { toolName, toolCallId, input, content, isError } = event;
    const answer = await fire(report, "tool_result", { toolName, toolCallId, input, content, isError }, context);
    const added = paragraphs(toolContexts.get(toolCallId), answer.context);
    toolContexts.delete(toolCallId);
    if (!answer.result && !added) return undefined;
    const blocks = answer.result ? [{ type: "text", text: answer.result }] : [...content];
    if (added) blocks.push({ type: "text", text: added });
    return { content: blocks };
  });

  pi.on("input", async ({ text }, context) => {
    const answer = await fire(gate, "input", { text }, context);
    if (answer.decision === "deny") {
      show(context, answer.reason);
      return { action: "handled" };
    }
    turnContext = paragraphs(turnContext, answer.context);
    sentBack = false;
    return undefined;
  });

  pi.on("before_agent_start", () => {
    const content = turnContext;
    turnContext = "";
    return content ? { message: hiddenMessage(content) } : undefined;
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, context) => {
    if (outcome !== "completed") return undefined;
    const answer = await fire(report, "agent_before_settle", { stop_hook_active: sentBack }, context);
    sentBack = answer.decision === "deny";
    if (!sentBack) return undefined;
    return { continue: true, entries: [...entries, { type: "custom_message", ...hiddenMessage(answer.reason) }] };
  });

  pi.on("session_start", async ({ reason }, context) => {
    turnContext = (await fire(report, "session_start", { reason }, context)).context ?? "";
  });

  pi.on("session_shutdown", async ({ reason }, context) => {
    await fire(report, "session_shutdown", { reason }, context);
  });

  pi.on("session_before_compact", async (_, context) => {
    const answer = await fire(report, "session_before_compact", {}, context);
    if (answer.decision !== "deny") return undefined;
    show(context, answer.reason);
    return { cancel: true };
  });
}
