// Ways to make a module smaller. Each takes a module's bytes and returns a list of edits, as its
// `length` and a function `at` from an index to the new bytes. These may be invalid, or null.
import { Op, join } from './encoding.mjs';
import { nesting } from './instructions.mjs';
import { Module } from './module.mjs';
import { assemble, disassemble } from './tools.mjs';

// The module's bytes with other code in one function.
function withCode(module, position, code) {
  const body = module.bodies[position];
  module.bodies[position] = { locals: body.locals, code };
  const bytes = module.encode();
  module.bodies[position] = body;
  return bytes;
}

function removeExports(bytes) {
  const module = new Module(bytes);
  const { exports } = module;
  const at = (index) => {
    module.exports = exports.toSpliced(index, 1);
    return module.encode();
  };
  return { length: exports.length, at };
}

function emptyFunctions(bytes) {
  const module = new Module(bytes);
  const at = (index) => withCode(module, index, [{ bytes: Op.unreachable }]);
  return { length: module.bodies.length, at };
}

// In text everything has a name, so a field or a local that nothing names can simply be cut out.
function removeUnused(bytes) {
  const text = disassemble(bytes, '--name-unnamed');
  const isUnused = ({ 0: field }) => {
    const name = /^\s*\((?:import .*?\()?\w+ (\$[^\s()]+)/.exec(field)?.[1];
    if (field.startsWith('  (export')) return false;
    return !name || field.startsWith('  (start') ||
      !text.replace(field, '').split(/[\s()]+/).includes(name);
  };
  const fields = [...text.matchAll(/^ {2}\(.*\n(?: {3}.*\n)*(?: {2}\)\n)?/gm)].reverse();
  const cuts = fields.filter(isUnused).map(({ 0: field }) => text.replace(field, ''));
  cuts.unshift(fields.reduce((rest, { 0: field }) => rest.replace(field, () =>
    field.replace(/\(local (\$\S+) \w+\)/g, (local, name) =>
      (field.split(/[\s()]+/).filter((word) => word === name).length > 1 ? local : ''))), text));
  const at = (index) => {
    try {
      return new Module(assemble(cuts[index])).encode();
    } catch {
      return null;
    }
  };
  return { length: cuts.length, at };
}

// The positions after `start` at which the nesting is as it was there.
function balancedEnds(code, start) {
  const ends = [];
  for (let i = start, depth = 0; i < code.length && depth >= 0; ++i) {
    depth += nesting(code[i]);
    if (depth === 0) ends.push(i + 1);
  }
  return ends;
}

// Each of `changes` is tried at each instruction. It is given the code, that position and its ends.
function changeCode(changes) {
  return (bytes) => {
    const module = new Module(bytes);
    const places = module.bodies.flatMap(({ code }, body) => code.map((_, start) => [body, start]));
    const at = (index) => {
      const [body, start] = places[Math.floor(index / changes.length)];
      const { code } = module.bodies[body];
      const changed = changes[index % changes.length](code, start, balancedEnds(code, start));
      return changed ? withCode(module, body, changed) : null;
    };
    return { length: places.length * changes.length, at };
  };
}

// Replaces so many instructions, where a block counts as one.
const replace = (count, ...replacement) => (code, start, ends) =>
  count <= ends.length && code.toSpliced(start, ends[count - 1] - start, { bytes: join(replacement) });

const cutRest = (code, start, ends) => replace(ends.length || 1, Op.unreachable)(code, start, ends);

const unwrapBlock = (code, start, [end]) =>
  nesting(code[start]) > 0 && code.toSpliced(end - 1, 1).toSpliced(start, 1);

const CONSTANTS = [
  Op.i32Const(0), Op.i32Const(1), Op.i64Const(0), [0x43, Buffer.alloc(4)], [0x44, Buffer.alloc(8)],
  [Op.i64Const(0), Op.i64x2Splat],
];
const upTo = (most) => Array.from({ length: most }, (_, i) => most - i);

// The coarsest come first.
export const EDITS = [
  removeExports,
  emptyFunctions,
  removeUnused,
  changeCode([cutRest]),
  changeCode([...[128, 64, 32, 24, ...upTo(16)].map((count) => replace(count)), unwrapBlock]),
  changeCode([
    ...[32, 16, ...upTo(8)].flatMap((count) => CONSTANTS.map((value) => replace(count, value))),
    replace(1, Op.drop), replace(2, Op.drop), replace(1, Op.unreachable),
  ]),
];
