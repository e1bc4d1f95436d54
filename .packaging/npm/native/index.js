"use strict";

const program = process.platform === "win32" ? "hookrun.exe" : "hookrun";

/** @type {string} */
exports.binaryPath = require("node:path").join(__dirname, "bin", program);
