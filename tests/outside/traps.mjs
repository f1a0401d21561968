// Says in a script's words how a call under V8 ended.
import { Op } from './encoding.mjs';

export const EXHAUSTED = 'call stack exhausted';

// A script may give only the start of a message. That serves where V8 has one message for two traps.
const MESSAGES = [
  [/^unreachable/, 'unreachable'],
  [/^memory access out of bounds|data segment/, 'out of bounds memory access'],
  [/^table index is out of bounds|element segment|table initializer/, 'out of bounds table access'],
  [/^null function$/, 'uninitialized element'],
  [/^function signature mismatch/, ''],  // "indirect call type mismatch" or "uninitialized element"
  [/^(divide|remainder) by zero/, 'integer divide by zero'],
  [/^divide result unrepresentable/, 'integer overflow'],
  [/^float unrepresentable/, 'in'],  // "integer overflow" or "invalid conversion to integer"
  [/^rethrowing null/, 'null exception reference'],
  [/^dereferencing a null/, 'null '],  // and what kind of reference it is
  [/^illegal cast/, 'cast failure'],
  [/^array element access out of bounds/, 'out of bounds array access'],
  [/^requested new array is too large/, 'out of bounds '],  // of a segment
  [/unaligned accesses/, 'unaligned atomic'],
  [/^Atomics.wait cannot be called/, 'expected shared memory'],
];

// The first byte of the instruction that trapped.
function culprit(error, bytes) {
  return bytes[Number(/wasm-function\[\d+\]:(0x[0-9a-f]+)/.exec(error.stack)?.[1])];
}

// The message for what V8 threw while it ran the module `bytes`, or null for a module's exception. It
// is null too for a constant array that passes V8's own limit.
export function trapMessage(error, bytes) {
  if (error instanceof WebAssembly.Exception) return null;
  if (error instanceof RangeError && error.message.includes('call stack')) return EXHAUSTED;
  const text = error.message.replace('WebAssembly.Instance(): ', '');
  if (text !== error.message && text.includes('array is too large')) return null;
  const message = MESSAGES.find(([pattern]) => pattern.test(text))?.[1];
  if (!(error instanceof WebAssembly.RuntimeError) || message === undefined) throw error;
  const opcode = culprit(error, bytes);
  const isIndirectCall = opcode === Op.callIndirect || opcode === Op.returnCallIndirect;
  if (isIndirectCall && message === 'out of bounds table access') return 'undefined element';
  if (opcode === Op.callRef || opcode === Op.returnCallRef) return 'null function reference';
  // An atomic access can be wrong in two ways at once, and either trap is right.
  return opcode === Op.atomicPrefix ? '' : message;
}
