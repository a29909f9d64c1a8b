// Runs the `main` of a module built for wasm32-unknown-unknown: `node run-wasm.js MODULE`.
// A panic is a trap, and ends it with the stack, which names the test.

import { readFileSync } from "node:fs";

/** @typedef {{ memory: WebAssembly.Memory, main: (count: number, pointer: number) => number }} Exports */

const path = process.argv[2];
if (path === undefined) throw new Error("usage: node run-wasm.js MODULE");
Error.stackTraceLimit = 40;

/** @type {Iterator<number, undefined> | undefined} */
let input;

const host = {
  /** @returns {number} */
  read_byte() {
    input ??= readFileSync(0).values();
    return input.next().value ?? -1;
  },

  /**
   * @param {number} stream
   * @param {number} start
   * @param {number} length
   */
  write_bytes(stream, start, length) {
    (stream === 1 ? process.stdout : process.stderr).write(new Uint8Array(memory.buffer, start, length).slice());
  },
};

const { instance } = await WebAssembly.instantiate(readFileSync(path), { host });
const { memory, main } = /** @type {Exports} */ (instance.exports);
process.exitCode = main(0, 0);
