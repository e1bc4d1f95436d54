"use strict";

// npm installs only the optional dependency that suits the machine.
const nativePackage = `hookrun-${process.platform}-${process.arch}`;

try {
  /** @type {string} */
  exports.binaryPath = require(nativePackage).binaryPath;
} catch (cause) {
  const message = `hookrun needs the package ${nativePackage}. Install hookrun again, without --omit=optional.`;
  throw new Error(message, { cause });
}
