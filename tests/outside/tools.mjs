// Finding and running other programs.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

// Returns undefined if the program is not installed.
export function findProgram(name) {
  const folders = name.includes('/') ? [''] : process.env.PATH.split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, name)).find(existsSync);
}

// Returns the program's standard output, and throws if it fails.
export function run([program, ...args], options = {}) {
  const result = spawnSync(program, args.map(String), { maxBuffer: 1 << 28, ...options });
  if (result.status === 0) return result.stdout;
  throw new Error(`${program} ${args.join(' ')} failed: ${result.error ?? result.stderr}`);
}

export const assemble = (text) => run(['wasm-tools', 'parse'], { input: text });

export function disassemble(bytes, ...options) {
  return run(['wasm-tools', 'print', ...options], { input: bytes }).toString();
}
