// The Node client. tests/cli/clients.rs runs this in an approved copy of docs/examples/agents, with spy.sh.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Halt, Session } from "../../.packaging/npm/index.js";

const HOME = join(String(process.env.HOOKRUN_SYSTEM_ROOT), "../home");
const FAILURES = JSON.parse(readFileSync(new URL("failures.json", import.meta.url), "utf8"));
const LS = { tool_name: "Bash", tool_input: { command: "ls" } };
const STALL = { tool_name: "Bash", tool_input: { command: "stall" } };

/** @type {string[]} */
let shown = [];
beforeEach(() => {
  shown = [];
  rmSync(join(HOME, "pid"), { force: true });
});

/** @param {import("../../.packaging/npm/index.js").SessionOptions} options */
function open(options = {}) {
  return new Session({ program: "hookrun", show: (text) => shown.push(text), ...options });
}

/** @param {string} script */
function standIn(script) {
  const program = join(HOME, "stand-in");
  writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return program;
}

const lastPayload = () => JSON.parse(readFileSync(join(HOME, "payload"), "utf8"));

async function stalledProcess() {
  while (!existsSync(join(HOME, "pid"))) await sleep(10);
  return readFileSync(join(HOME, "pid"), "utf8").trim();
}

/** A killed process takes a moment to go, and an orphan may stay a zombie. */
async function assertStalledProcessEnds() {
  const pid = await stalledProcess();
  for (let attempt = 0; attempt < 500; attempt++) {
    const state = spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim();
    if (state === "" || state.startsWith("Z")) return;
    await sleep(10);
  }
  assert.fail(`process ${pid} is still running`);
}

/** @param {import("../../.packaging/npm/index.js").Decision} decision @param {string} cause */
function assertRefused(decision, cause) {
  assert.equal(decision.decision, "deny");
  assert.ok(decision.reason?.includes(cause), `${decision.reason} lacks ${cause}`);
  assert.equal(decision.notices[0].code, "hookrun-failed");
  assert.equal(shown.at(-1), decision.reason);
}

test("a guard blocks, and a rewrite is applied", async () => {
  const session = open({ ask: () => true });
  const denied = await session.beforeTool("Bash", { command: `rm -r infra/${"x".repeat(1e6)}` });
  assert.equal(denied.refusal, "Denied: infra/ is managed by terraform");
  const rewritten = await session.beforeTool("Bash", { command: "echo draft" });
  assert.deepEqual([rewritten.refusal, rewritten.input], [null, { command: "echo final" }]);
});

test("only the user's true answers a question", async () => {
  /** @param {any} ask */
  const refusal = async (ask) => (await open({ ask }).beforeTool("Bash", { command: "deploy" })).refusal;
  assert.equal(await refusal(async (/** @type {string} */ reason) => reason === "this deploys"), null);
  for (const ask of [undefined, () => false, async () => false, () => "n"]) {
    assert.equal(await refusal(ask), "Denied: this deploys");
  }
});

test("a result is kept, replaced or added to", async () => {
  const session = open();
  const call = await session.beforeTool("Bash", { command: "ls" });
  assert.deepEqual(await session.afterTool(call, { files: ["é"] }), { files: ["é"] });
  assert.equal(await session.afterTool(call, "token=1"), "[hidden]");
  assert.equal(await session.afterTool(call, ["typo"]), '["typo"]\nthe output has a typo');
  assert.equal(await session.afterTool(call, new Error("broken"), { failed: true }), "Error: broken\ntry another way");
  await assert.rejects(session.afterTool(call, "goodbye"), new Halt("the budget is spent"));
});

test("a notice is shown once", async () => {
  const session = open();
  const calls = await Promise.all([1, 2].map(() => session.beforeTool("Bash", { command: "crash" })));
  assert.ok(calls.every((call) => call.refusal === null));
  assert.equal(shown.length, 1);
  assert.match(shown[0], /exited 1/);
});

test("a profile and a project from any folder, and the guards above the working folder", async (context) => {
  const project = process.cwd();
  context.after(() => process.chdir(project));
  writeFileSync(join(HOME, "agent.toml"), 'version = 1\n[tools.run_it]\nas = "Bash"\nkeys = { command = "cmd" }\n');
  process.chdir(HOME);
  const session = open({ profile: "agent.toml", project });
  process.chdir(join(project, ".claude"));
  assert.deepEqual((await session.subagent("a").beforeTool("run_it", { cmd: "draft" })).input, { cmd: "echo final" });
  assert.match(String((await open().beforeTool("Bash", { command: "rm infra/a" })).refusal), /terraform/);
});

test("the transcript lasts until close", async () => {
  const session = open();
  await session.fire("UserPromptSubmit", { prompt: "Tidy up" });
  await session.fire("PreToolUse", LS);
  const first = lastPayload();
  const subagent = session.subagent("helper");
  await subagent.fire("PreToolUse", LS);
  subagent.close();
  assert.deepEqual([lastPayload().agent_type, lastPayload().session_id], ["helper", first.session_id]);
  assert.match(readFileSync(first.transcript_path, "utf8"), /Tidy up/);
  const late = session.subagent("late");
  session.close();
  assertRefused(await late.fire("PreToolUse", LS), "the session is closed");
  assert.ok(!existsSync(first.transcript_path));
});

test("a folder of your own is kept", async () => {
  const session = open({ folder: join(HOME, "kept"), fields: { session_id: "mine" } });
  await session.fire("PreToolUse", LS);
  session.close();
  const { session_id, transcript_path } = lastPayload();
  assert.equal(session_id, "mine");
  assert.ok(transcript_path.startsWith(join(HOME, "kept")) && existsSync(transcript_path));
});

for (const { script, cause } of FAILURES) {
  test(`a refusal names its cause: ${script}`, async () => {
    assertRefused(await open({ program: standIn(script) }).fire("PreToolUse", LS), cause);
  });
}

test("a program that cannot start", async () => {
  assertRefused(await open({ program: undefined }).fire("PreToolUse", LS), "not installed");
  assertRefused(await open({ program: join(HOME, "gone") }).fire("PreToolUse", LS), "ENOENT");
  assertRefused(await open({ program: HOME }).fire("PreToolUse", LS), "EACCES");
});

test("a payload that is unread, or is no JSON", async () => {
  assertRefused(await open({ program: standIn("exit 9") }).fire("Stop", { text: "x".repeat(1e6) }), "with 9");
  assertRefused((await open().beforeTool("Bash", { command: 1n })).decision, "BigInt");
});

test("a failure withholds a result, and lets the agent stop", async () => {
  const call = await open().beforeTool("Bash", { command: "ls" });
  const broken = open({ program: join(HOME, "gone") });
  assert.match(await broken.afterTool(call, "token=1"), /^The tool ran, but its result is withheld/);
  assert.match(String((await broken.fire("Stop")).halt), /ENOENT/);
});

test("a hang is a refusal, even if the program ignores TERM", async () => {
  const session = open({ program: standIn("trap '' TERM; echo $$ >~/pid; exec sleep 600"), timeoutMs: 1000 });
  assertRefused(await session.fire("Stop", { text: "x".repeat(1e6) }), "no answer in 1 s");
  await assertStalledProcessEnds();
});

test("a timeout ends the hooks", async () => {
  assertRefused(await open({ timeoutMs: 2000 }).fire("PreToolUse", STALL), "no answer in 2 s");
  await assertStalledProcessEnds();
});

test("an abort ends the hooks", async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const call = open({ timeoutMs: Infinity }).beforeTool("Bash", STALL.tool_input, options);
  await stalledProcess();
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  await assertStalledProcessEnds();
  await assert.rejects(open().fire("PreToolUse", LS, options), { name: "AbortError" });
});

test("an exit ends the hooks, and deletes the transcript", async () => {
  const script = `
    import { existsSync } from "node:fs";
    import { Session } from "${new URL("../../.packaging/npm/index.js", import.meta.url)}";
    new Session({ program: "hookrun" }).fire("PreToolUse", ${JSON.stringify(STALL)});
    setInterval(() => existsSync(process.argv[1]) && process.exit(0), 10);`;
  assert.equal(spawnSync(process.execPath, ["--input-type=module", "-e", script, join(HOME, "pid")]).status, 0);
  await assertStalledProcessEnds();
  assert.ok(!existsSync(lastPayload().transcript_path));
});
