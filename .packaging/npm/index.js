// One conversation's calls to `hookrun fire`. index.d.ts describes them.
//
// This is CommonJS whose exports Node can name, so that `import` and `require` load the same copy.
"use strict";

const { randomUUID } = require("node:crypto");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { readDecision, refusal } = require("./decision.js");
const { installedProgram, run } = require("./program.js");

/** @typedef {import("./index").Session} Declared */

/** The temporary folders of open sessions. They hold transcripts, so an exit deletes them too. @type {Set<string>} */
const temporaryFolders = new Set();
process.on("exit", () => {
  for (const folder of temporaryFolders) deleteFolder(folder);
});

/** @param {string} folder */
function deleteFolder(folder) {
  temporaryFolders.delete(folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

class Halt extends Error {
  name = "Halt";
}

/** @implements {Declared} */
class Session {
  #options;
  // The program always starts here, so that relative paths keep their meaning after a `chdir`.
  #start = process.cwd();
  /** @type {string | undefined} */
  #temporary;
  /** @type {Set<string>} */
  #shownNotices = new Set();
  /** @type {Session | undefined} */
  #parent;
  #isClosed = false;

  /** @param {import("./index").SessionOptions} options */
  constructor(options = {}) {
    if (options.folder === undefined) {
      this.#temporary = mkdtempSync(join(tmpdir(), "hookrun-"));
      temporaryFolders.add(this.#temporary);
    }
    const fields = { session_id: randomUUID(), cwd: resolve(options.project ?? "."), ...options.fields };
    this.#options = { ...options, folder: options.folder ?? this.#temporary, fields };
  }

  /** @type {Declared["fire"]} */
  async fire(event, fields = {}, { signal } = {}) {
    let decision;
    try {
      decision = readDecision(await this.#run(event, fields, signal));
    } catch (cause) {
      signal?.throwIfAborted();
      decision = refusal(event, cause instanceof Error ? cause.message : String(cause));
    }
    this.#tellUser(decision);
    return decision;
  }

  /** @type {Declared["beforeTool"]} */
  async beforeTool(name, input, { id = randomUUID(), signal } = {}) {
    const decision = await this.fire("PreToolUse", { tool_name: name, tool_input: input, tool_use_id: id }, { signal });
    if (decision.halt !== null) throw new Halt(decision.halt);
    const reason = decision.reason || "A hook asks for the user's consent";
    const toRun = /** @type {typeof input} */ (decision.updated_input ?? input);
    const call = { name, id, input: toRun, refusal: [`Denied: ${reason}`, ...decision.context].join("\n"), decision };
    let mayRun = decision.decision === "none" || decision.decision === "allow";
    if (decision.decision === "ask") {
      mayRun = (await this.#options.ask?.(reason, call)) === true;
      signal?.throwIfAborted();
    }
    return mayRun ? { ...call, refusal: null } : call;
  }

  /** @type {Declared["afterTool"]} */
  async afterTool(call, result, { failed = false, signal } = {}) {
    const fields = { tool_name: call.name, tool_input: call.input, tool_use_id: call.id };
    const decision = failed
      ? await this.fire("PostToolUseFailure", { ...fields, error: asText(result) }, { signal })
      : await this.fire("PostToolUse", { ...fields, tool_response: result }, { signal });
    if (decision.halt !== null) throw new Halt(decision.halt);
    const additions = [...call.decision.context, ...decision.context, ...decision.feedback];
    if (decision.updated_result_text === null && additions.length === 0) return result;
    return [decision.updated_result_text ?? asText(result), ...additions].join("\n");
  }

  /** @type {Declared["subagent"]} */
  subagent(agentType, agentId = randomUUID()) {
    const fields = { ...this.#options.fields, agent_type: agentType, agent_id: agentId };
    const child = new Session({ ...this.#options, fields });
    child.#start = this.#start;
    child.#shownNotices = this.#shownNotices;
    child.#parent = this;
    return child;
  }

  close() {
    this.#isClosed = true;
    if (this.#temporary !== undefined) deleteFolder(this.#temporary);
  }

  /** @returns {boolean} */
  #isOpen() {
    return !this.#isClosed && (this.#parent === undefined || this.#parent.#isOpen());
  }

  /** @param {string} event @param {object} fields @param {AbortSignal} [signal] */
  #run(event, fields, signal) {
    if (!this.#isOpen()) throw new Error("the session is closed");
    const { program = installedProgram(), folder, project, profile, flags = [], timeoutMs = 660_000 } = this.#options;
    const argv = [program, "fire", `--session=${folder}`];
    if (project !== undefined) argv.push(`--project=${project}`);
    if (profile !== undefined) argv.push(`--profile=${profile}`);
    const stdin = JSON.stringify({ ...this.#options.fields, ...fields });
    return run([...argv, ...flags, "--", event], { cwd: this.#start, stdin, timeoutMs, signal });
  }

  /** @param {import("./schemas").Decision} decision */
  #tellUser({ messages, notices }) {
    const show = this.#options.show ?? console.warn;
    for (const message of messages) show(message);
    for (const { message } of notices) {
      if (this.#shownNotices.has(message)) continue;
      this.#shownNotices.add(message);
      show(message);
    }
  }
}

/** As JSON, an `Error` would be `{}`. @param {unknown} result */
function asText(result) {
  return typeof result === "string" || result instanceof Error ? String(result) : JSON.stringify(result);
}

exports.Halt = Halt;
exports.Session = Session;
// The assignment gives `import` the name. The getter lets the package load without its program, so that calls refuse.
// Node would withdraw the name if it saw `Object.defineProperty` here.
exports.binaryPath = "";
Reflect.defineProperty(exports, "binaryPath", { get: installedProgram });
