// Builds the game for the browser, and serves its page on 127.0.0.1. It needs no packages.

import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, extname, join } from "node:path";
import { parseArgs } from "node:util";

/** @typedef {{ executable?: string | null, manifest_path: string, target?: { name: string } }} CargoMessage */

const TARGET = "wasm32-unknown-unknown";
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".wasm", "application/wasm"],
]);

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`error: ${reason}`);
  process.exit(1);
}

function readPort() {
  try {
    const { port } = parseArgs({ options: { port: { type: "string", default: "8000" } } }).values;
    if (/^\d+$/.test(port) && Number(port) <= 65535) return Number(port);
  } catch {
    // The usage below says it all.
  }
  return fail("the only option is --port N, from 1 to 65535, or 0 for a free one.");
}

/** Returns a folder that any web server could serve, and the names of its files. */
function build() {
  const cargo = spawnSync(
    "cargo",
    ["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"],
    {
      cwd: dirname(import.meta.dirname),
      encoding: "utf8",
      maxBuffer: Infinity,
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  if (cargo.error) fail(`cannot run cargo: ${cargo.error.message}`);
  if (cargo.status !== 0) fail(`the build failed. If the target is missing, run \`rustup target add ${TARGET}\`.`);

  /** @type {(line: string) => CargoMessage} */
  const parse = JSON.parse;
  const messages = cargo.stdout
    .trim()
    .split("\n")
    .map((line) => parse(line));
  const game = messages.find((message) => message.executable)?.executable;
  // The loader must be that of the very version of miniquad which macroquad has linked.
  const miniquad = messages.find((message) => message.target?.name === "miniquad")?.manifest_path;
  if (!game || !miniquad) fail("cargo did not say where the game and miniquad are.");

  const folder = join(dirname(game), "skirmish-page");
  const own = ["index.html", "page.js"].map((name) => join(import.meta.dirname, name));
  const files = [game, join(dirname(miniquad), "js", "gl.js"), ...own];
  for (const file of files) cpSync(file, join(folder, basename(file)));
  return { folder, names: files.map((file) => basename(file)) };
}

const port = readPort();
const { folder, names } = build();
const server = createServer((request, response) => {
  const name = request.url?.split("?")[0]?.replace(/^\/$/, "/index.html").slice(1);
  if (name === undefined || !names.includes(name)) response.writeHead(404).end();
  else response.writeHead(200, { "Content-Type": TYPES.get(extname(name)) }).end(readFileSync(join(folder, name)));
});
server.on("error", (error) => fail(`${error.message}. Choose another port with --port.`));
server.listen(port, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`serving ${folder} at http://127.0.0.1:${String(address.port)}/`);
});
