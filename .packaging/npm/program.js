// Finding the program, and one run of it.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

// hookrun ends its hooks when it is told to stop. One that has not gone after this long is killed.
const GRACE_MS = 2000;
// Node would fire a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** @typedef {{ code: number | null, signal: string | null, stdout: Buffer, stderr: Buffer }} Ending */

/** @type {Set<import("node:child_process").ChildProcess>} */
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill();
});

/** It is in this package, or in the one optional dependency that suits the machine. */
function installedProgram() {
  const name = process.platform === "win32" ? "hookrun.exe" : "hookrun";
  const own = join(__dirname, "bin", name);
  if (existsSync(own)) return own;
  const nativePackage = `hookrun-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${nativePackage}/bin/${name}`);
  } catch (cause) {
    const remedy = "install hookrun again, without --omit=optional";
    throw new Error(`its program is not installed (${nativePackage}); ${remedy}`, { cause });
  }
}

/**
 * However this settles, the program has ended by then.
 * @param {string[]} argv
 * @param {{ cwd: string, stdin: string, timeoutMs: number, signal?: AbortSignal }} options
 * @returns {Promise<Ending>}
 */
async function run([program, ...words], { cwd, stdin, timeoutMs, signal }) {
  signal?.throwIfAborted();
  const child = spawn(program, words, { cwd, windowsHide: true });
  running.add(child);
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  let abort = () => {};
  try {
    return await new Promise((resolve, reject) => {
      child.on("error", (error) => reject(new Error(`${error.message}, in ${cwd}`)));
      // A child that could not start may have no pipes.
      if (child.pid === undefined) return;
      const late = () => reject(new Error(`it gave no answer in ${timeoutMs / 1000} s`));
      timer = setTimeout(late, Math.min(timeoutMs, LONGEST_TIMER_MS));
      abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);

      const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
      child.on("close", (code, killedBy) => {
        resolve({ code, signal: killedBy, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) });
      });
      // A program that leaves its input unread is judged by its output.
      child.stdin.on("error", () => {});
      child.stdin.end(stdin);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    await stop(child);
    running.delete(child);
  }
}

/** @param {import("node:stream").Readable} stream */
function collect(stream) {
  /** @type {Buffer[]} */
  const chunks = [];
  stream.on("data", (chunk) => chunks.push(chunk));
  return chunks;
}

/** @param {import("node:child_process").ChildProcess} child */
async function stop(child) {
  if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
    const exited = new Promise((resolve) => child.on("exit", resolve));
    const timer = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
    child.kill();
    await exited;
    clearTimeout(timer);
  }
  // Another process may still hold the pipes, which would keep Node alive.
  for (const pipe of child.stdio ?? []) pipe?.destroy();
}

module.exports = { installedProgram, run };
