// An agent's turn with hooks. Usage: node agent.mjs PROMPT [COMMAND...]
//
// The commands stand in for a model, which asks to run each and then tries to stop.
// With the npm package, spawn `require("hookrun").binaryPath` in place of "hookrun".
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

/**
 * @typedef {object} Decision
 * @property {string | null} reason
 * @property {{ command: string } | null} [updated_input]
 * @property {string | null} [updated_result_text]
 */

const [GO_AHEAD, DENY, ASK] = [0, 2, 3];
/** @type {Set<string>} */
const shownNotices = new Set();
const terminal = createInterface({ input: process.stdin });
const answers = terminal[Symbol.asyncIterator]();

/** A hook ended the turn. */
class Halt extends Error {}

/**
 * Fires an event, and passes on what is for the model and the user.
 * @param {string} event
 * @param {Record<string, unknown>} fields
 * @returns {{ code: number | null, decision: Decision }}
 */
function fire(event, fields) {
  const input = JSON.stringify({ session_id: "example", cwd: process.cwd(), ...fields });
  const done = spawnSync("hookrun", ["fire", event, "--project", "."], { input, maxBuffer: Infinity });
  const code = done.status;
  if (code !== GO_AHEAD && code !== DENY && code !== ASK) {
    console.log(`user: hookrun failed on ${event}`);
    return { code, decision: { reason: "the hooks could not run" } };
  }
  const decision = JSON.parse(done.stdout.toString());
  for (const text of [...decision.context, ...decision.feedback]) console.log(`model: ${text}`);
  for (const text of decision.messages) console.log(`user: ${text}`);
  for (const { message } of decision.notices) {
    if (!shownNotices.has(message)) console.log(`user: ${message}`);
    shownNotices.add(message);
  }
  if (decision.halt !== null) throw new Halt(decision.halt);
  return { code, decision };
}

/** @param {string} reason */
async function userAgrees(reason) {
  console.log(`user: allow it? ${reason}`);
  return (await answers.next()).value === "y";
}

/** @param {string} command */
async function runTool(command) {
  const { code, decision } = fire("PreToolUse", { tool_name: "Bash", tool_input: { command } });
  // Only 0 lets a call through, or the user's yes after a 3.
  if (code !== GO_AHEAD && !(code === ASK && (await userAgrees(decision.reason ?? command)))) {
    console.log(`model: denied: ${decision.reason ?? "the user said no"}`);
    return;
  }
  const input = decision.updated_input ?? { command };
  const done = spawnSync("sh", ["-c", input.command]);
  const output = done.stdout.toString().trim();
  const [event, key] = done.status === 0 ? ["PostToolUse", "tool_response"] : ["PostToolUseFailure", "error"];
  const after = fire(event, { tool_name: "Bash", tool_input: input, [key]: output });
  console.log(`model: result: ${after.decision.updated_result_text ?? output}`);
}

/**
 * @param {string} prompt
 * @param {string[]} commands
 */
async function turn(prompt, commands) {
  const submitted = fire("UserPromptSubmit", { prompt });
  if (submitted.code !== GO_AHEAD) {
    console.log(`user: prompt refused: ${submitted.decision.reason}`);
    return;
  }
  for (const command of commands) await runTool(command);
  // On Stop only 2 means keep working. The limit is for a hook that never relents.
  for (let attempt = 0; attempt < 5; attempt++) {
    const { code, decision } = fire("Stop", { stop_hook_active: attempt > 0 });
    if (code !== DENY) break;
    console.log(`model: keep working: ${decision.reason}`);
  }
  console.log("user: done");
}

try {
  await turn(process.argv[2], process.argv.slice(3));
} catch (error) {
  if (!(error instanceof Halt)) throw error;
  console.log(`user: halted: ${error.message}`);
} finally {
  terminal.close();
}
