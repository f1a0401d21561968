// The modules that run beside a generated one, under both engines: its host, and observers that
// reduce a memory or a table to a number. smelt compiles equal modules of a script only once.
import { readFileSync } from 'node:fs';
import { Kind, typeName } from './encoding.mjs';
import { assemble } from './tools.mjs';

const known = new Map();

// Its `text` for a script, and its `compiled` form for V8.
function companion(text) {
  if (!known.has(text)) known.set(text, { text, compiled: new WebAssembly.Module(assemble(text)) });
  return known.get(text);
}

export const HOST_NAME = 'fuzzing-support';  // which Binaryen chose
const hostSource = readFileSync(new URL('host.wat', import.meta.url), 'utf8');
const hostText = hostSource.replace(/^ *(;;.*)?\n/gm, '').trimEnd();
export const host = () => companion(hostText);

// Every step is a bijection of the hash, so no single change goes unseen.
function digest(name, type, index, size, step, read) {
  return companion(`(module $${name}
  (import "subject" "${name}" ${type})
  (func (export "digest") (result i64) (local $at ${index}) (local $end ${index}) (local $hash i64)
    (local.set $end ${size})
    (loop $next
      (if (${index}.lt_u (local.get $at) (local.get $end)) (then
        (local.set $hash (i64.mul (i64.const 0x9e3779b97f4a7c15)
          (i64.add (i64.rotl (local.get $hash) (i64.const 29)) (i64.xor (i64.const 1) ${read}))))
        (local.set $at (${index}.add (local.get $at) (${index}.const ${step})))
        (br $next))))
    (local.get $hash)))`);
}

// The observer of an exported memory or table. It imports that from "subject", and exports
// "digest". Of a table it sees the size and which elements are null.
export function observer(module, { name, kind, index }) {
  const { is64, shared, element } = (kind === Kind.memory ? module.memories : module.tables)[index];
  const address = is64 ? 'i64' : 'i32';
  if (kind === Kind.memory) {
    return digest(name, `(memory ${address} 0${shared ? ' 65536 shared' : ''})`, address,
      `(${address}.shl (memory.size) (${address}.const 16))`, 8, '(i64.load (local.get $at))');
  }
  return digest(name, `(table ${address} 0 ${typeName(element)}ref)`, address, '(table.size 0)', 1,
    '(i64.extend_i32_u (i32.shl (ref.is_null (table.get 0 (local.get $at))) (i32.const 1)))');
}
