// Reading what the program printed, and the refusal that stands in for it when the program failed.
"use strict";

/** @typedef {import("./schemas").Decision} Decision */

const EXIT_CODES = new Map(Object.entries({ none: 0, allow: 0, deny: 2, ask: 3 }));
const LONGEST_QUOTE = 500;

/** @param {string} event @param {string} cause @returns {Decision} */
function refusal(event, cause) {
  const reason = `hookrun failed: ${cause}`;
  // No hook has seen the result, so it may hold what one would have hidden.
  const result = event.startsWith("PostToolUse") ? `The tool ran, but its result is withheld. ${reason}` : null;
  return {
    version: 1,
    event,
    decision: "deny",
    reason,
    updated_input: null,
    updated_result: result,
    updated_result_text: result,
    context: [],
    feedback: [],
    messages: [],
    // On these events a deny alone means "keep working", and the agent could never stop.
    halt: event === "Stop" || event === "SubagentStop" ? reason : null,
    notices: [{ code: "hookrun-failed", message: reason, source: "", for_model: reason }],
    hooks: [],
    env_file: null,
    extra: {},
  };
}

/**
 * Throws the cause, unless the output is a whole decision and the exit code agrees with it.
 * @param {import("./program.js").Ending} ending
 * @returns {Decision}
 */
function readDecision({ code, signal, stdout, stderr }) {
  if (code === null) throw new Error(`it was killed by signal ${signal}`);
  if (![...EXIT_CODES.values()].includes(code)) throw new Error(`it exited with ${code}: ${quote(stderr)}`);
  let printed;
  try {
    printed = JSON.parse(stdout.toString());
  } catch {
    printed = null;
  }
  if (!isWhole(printed)) {
    throw new Error(`it exited with ${code} and printed no decision: ${quote(stdout.length > 0 ? stdout : stderr)}`);
  }
  const word = printed.decision;
  if (!EXIT_CODES.has(word)) throw new Error(`its decision "${word}" is unknown`);
  if (EXIT_CODES.get(word) !== code) throw new Error(`it exited with ${code}, but its decision is "${word}"`);
  return printed;
}

/** @param {any} printed */
function isWhole(printed) {
  if (printed?.version !== 1) return false;
  for (const [key, sample] of Object.entries(refusal("", ""))) {
    if (!(key in printed) || (Array.isArray(sample) && !Array.isArray(printed[key]))) return false;
  }
  return printed.notices.every((/** @type {any} */ notice) => notice?.message !== undefined);
}

/** @param {Buffer} output */
function quote(output) {
  return output.toString().trim().slice(0, LONGEST_QUOTE) || "no output";
}

module.exports = { readDecision, refusal };
