// run_ai_sdk.mjs PROJECT HOOKRUN: an AI SDK conversation, with the model's replies read from stdin.
// Prints, as its last line, all the text that the model was given.
import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { MockLanguageModelV4 } from "ai/test";
import { Session } from "hookrun";
import { z } from "zod";
import { converse, guarded, turn } from "../../docs/examples/ai-sdk/hooks.mjs";

const [project, program] = process.argv.slice(2);
const script = JSON.parse(readFileSync(0, "utf8"));
/** @type {string[]} */
const told = [];

/** @param {Record<string, string>} step @param {number} number */
function toolCall(step, number) {
  const call = { type: "tool-call", toolCallId: `call_${script.replies.length}_${number}` };
  if (step.run) return { ...call, toolName: "runCommand", input: JSON.stringify({ cmd: step.run }) };
  if (step.write) return { ...call, toolName: "saveFile", input: JSON.stringify({ filename: step.write, text: "text" }) };
  if (step.read) return { ...call, toolName: "loadFile", input: JSON.stringify({ filename: step.read }) };
  if (step.mcp) return { ...call, toolName: "db_touch", input: JSON.stringify({ path: resolve(project, step.mcp) }) };
  const edit = { filename: step.edit, before: "old", after: "new" };
  if (step.edit) return { ...call, toolName: "changeFile", input: JSON.stringify(edit) };
  return { ...call, toolName: "delegate", input: JSON.stringify({ job: step.delegate, role: "general-purpose" }) };
}

const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    told.push(JSON.stringify(prompt));
    const reply = JSON.stringify(prompt.at(-1)).includes("Summarize") ? "A summary" : script.replies.shift();
    const isText = typeof reply === "string";
    return {
      content: isText ? [{ type: "text", text: reply }] : reply.map(toolCall),
      finishReason: { unified: isText ? "stop" : "tool-calls", raw: undefined },
      usage: {
        inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      },
      warnings: [],
    };
  },
});

/** @param {string} reason */
async function userAgrees(reason) {
  return reason.endsWith("yes");
}

/** @param {Session} session @returns {import("../../docs/examples/ai-sdk/hooks.mjs").Agent} */
function agentWith(session) {
  const tools = {
    runCommand: {
      inputSchema: z.object({ cmd: z.string() }),
      execute: guarded(session, "runCommand", async ({ cmd }, envFile) => {
        const script = envFile ? `. "$ENV_FILE"\n${cmd}` : cmd;
        return (await promisify(exec)(script, { cwd: project, env: { ...process.env, ENV_FILE: envFile ?? "" } })).stdout;
      }),
    },
    loadFile: {
      inputSchema: z.object({ filename: z.string() }),
      execute: guarded(session, "loadFile", ({ filename }) => readFile(resolve(project, filename), "utf8")),
    },
    saveFile: {
      inputSchema: z.object({ filename: z.string(), text: z.string() }),
      execute: guarded(session, "saveFile", async ({ filename, text }) => {
        await writeFile(resolve(project, filename), text);
        return "Saved";
      }),
    },
    changeFile: {
      inputSchema: z.object({ filename: z.string(), before: z.string(), after: z.string() }),
      execute: guarded(session, "changeFile", async ({ filename, before, after }) => {
        const path = resolve(project, filename);
        await writeFile(path, (await readFile(path, "utf8")).replace(before, after));
        return "Changed";
      }),
    },
    // It stands for an MCP server's tool.
    db_touch: {
      inputSchema: z.object({ path: z.string() }),
      execute: guarded(session, "db_touch", ({ path }) => writeFile(path, "").then(() => "touched")),
    },
    delegate: {
      inputSchema: z.object({ job: z.string(), role: z.string() }),
      execute: guarded(session, "delegate", ({ job, role }) => {
        const subagent = session.subagent(role);
        return turn(subagent, agentWith(subagent), [], job, "SubagentStart", "SubagentStop");
      }),
    },
  };
  return { model, tools, longestHistory: 10 };
}

const profile = resolve(import.meta.dirname, "../../docs/examples/ai-sdk/profile.toml");
const session = new Session({ profile, project, ask: userAgrees, show: console.log, program });
await converse(session, agentWith(session), script.prompts);
console.log(JSON.stringify(told));
