// Starts the game, and lets it offer files.

/**
 * The arguments are places in the game's memory.
 * @param {number} name
 * @param {number} nameLength
 * @param {number} bytes
 * @param {number} length
 */
function download(name, nameLength, bytes, length) {
  const link = document.createElement("a");
  link.download = new TextDecoder().decode(new Uint8Array(wasm_memory.buffer, name, nameLength));
  link.href = URL.createObjectURL(new Blob([new Uint8Array(wasm_memory.buffer, bytes, length)]));
  link.click();
  URL.revokeObjectURL(link.href);
}

importObject.env.download = download;
load("skirmish.wasm");
