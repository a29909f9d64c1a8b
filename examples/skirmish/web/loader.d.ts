// The globals of macroquad's loader, gl.js.

declare const importObject: { env: Record<string, unknown> };
declare const wasm_memory: WebAssembly.Memory;
declare function load(path: string): void;
