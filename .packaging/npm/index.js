"use strict";

/** @type {string} */
exports.binaryPath = require("node:path").join(__dirname, "bin", "hookrun");
