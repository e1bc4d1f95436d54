import { spawn } from "node:child_process";

/**
 * The command for each event, and the seconds to wait for it.
 * @type {Record<string, {command: string[], timeout: number}>}
 */
const REGISTRATION = {};

/**
 * @typedef {object} Answer
 * @property {"none" | "allow" | "ask" | "deny"} decision
 * @property {string} [reason]
 * @property {object} [input] The tool's new input.
 * @property {string} [result] The tool's new result.
 * @property {string} [context] Text for the model.
 * @property {string} [message] Text for the user.
 * @property {string} [halt] The reason to end the turn.
 */

/**
 * Runs hookrun. It rejects if hookrun is missing, fails or hangs.
 * @param {string} event
 * @param {string} cwd
 * @param {object} payload
 * @returns {Promise<Answer>}
 */
function run(event, cwd, payload) {
  return new Promise((resolve, reject) => {
    const { command, timeout } = REGISTRATION[event];
    const text = JSON.stringify({ ...payload, cwd });
    const child = spawn(command[0], command.slice(1), { cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const timer = setTimeout(() => {
      child.kill();
      child.stdout.destroy();
      child.unref();
      reject(new Error(`it gave no answer in ${timeout} seconds`));
    }, timeout * 1000);

    child.on("error", (error) => {
      clearTimeout(timer);
      reject(new Error(`it cannot be started (${error.message}). Install hookrun`));
    });
    // With no descriptor left, the child has no streams, and the error above follows.
    if (!child.stdout) return;
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (piece) => (printed += piece));
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const answer = code === 0 ? parse(printed) : undefined;
      if (answer) resolve(answer);
      else reject(new Error(`it ended with ${signal ?? `exit code ${code}`} and no answer`));
    });
    // A hookrun that has gone is reported above, so a failed write adds nothing.
    child.stdin.on("error", () => {}).end(text);
  });
}

/**
 * @param {string} printed
 * @returns {Answer | undefined}
 */
function parse(printed) {
  try {
    const answer = JSON.parse(printed);
    return ["none", "allow", "ask", "deny"].includes(answer.decision) ? answer : undefined;
  } catch {
    return undefined;
  }
}

/**
 * For an event that guards something: if hookrun fails, the answer is a deny.
 * @type {typeof run}
 */
function gate(event, cwd, payload) {
  return run(event, cwd, payload).catch((error) => ({
    decision: "deny",
    reason: `hookrun could not run the hooks, so the call is denied: ${error.message}`,
  }));
}

/**
 * For any other event: if hookrun fails, the user is told.
 * @type {typeof run}
 */
function report(event, cwd, payload) {
  return run(event, cwd, payload).catch((error) => ({
    decision: "none",
    message: `hookrun could not run the hooks: ${error.message}`,
  }));
}

/**
 * The agent holds on to the object of a tool's input, so a rewrite must change that very object.
 * @param {Record<string, unknown>} input
 * @param {object} replacement
 */
function rewrite(input, replacement) {
  for (const key of Object.keys(input)) delete input[key];
  Object.assign(input, replacement);
}

/**
 * @param {(string | undefined)[]} texts
 * @returns {string}
 */
function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

export { gate, paragraphs, report, rewrite };
