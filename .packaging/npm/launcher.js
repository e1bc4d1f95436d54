#!/usr/bin/env node
// The `hookrun` command of the npm package. It runs the native program, and ends as that does.
"use strict";

const { spawn } = require("node:child_process");
const { installedProgram } = require("./program.js");

const child = spawn(installedProgram(), process.argv.slice(2), { stdio: "inherit" });

/** @type {NodeJS.Signals[]} */
const fatalSignals = ["SIGTERM", "SIGINT", "SIGHUP"];
for (const signal of fatalSignals) {
  process.on(signal, () => child.kill(signal));
}

child.on("exit", (code, signal) => {
  // A death by a signal must never read as exit 0.
  process.exitCode = code ?? 1;
  if (signal !== null) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
