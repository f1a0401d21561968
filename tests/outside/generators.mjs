// Gets modules from other people's generators.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Kind } from './encoding.mjs';
import { Module } from './module.mjs';
import { withoutReferences } from './objects.mjs';
import { record } from './oracle.mjs';
import { Random, randomBytes } from './random.mjs';
import { findProgram, run } from './tools.mjs';

const here = import.meta.dirname;
const zig = process.env.SMELT_ZIG ?? 'zig';

// Both engines can always grow to these small maximums. V8 has no wide arithmetic or custom page
// sizes, and relaxed SIMD has no one right answer.
const SMITH_SETTINGS = {
  'gc-enabled': false, 'relaxed-simd-enabled': false, 'wide-arithmetic-enabled': false,
  'custom-page-sizes-enabled': false, 'shared-everything-threads-enabled': false,
  'exceptions-enabled': true, 'tail-call-enabled': true, 'threads-enabled': true,
  'extended-const-enabled': true, 'export-everything': true,
  'memory-max-size-required': true, 'max-memory32-bytes': 3 << 16, 'max-memory64-bytes': 3 << 16,
  'table-max-size-required': true, 'max-table-elements': 50,
  'min-types': 3, 'max-types': 8, 'min-funcs': 2, 'max-funcs': 4, 'min-memories': 1,
  'max-memories': 3, 'max-tables': 2, 'max-globals': 6, 'max-tags': 3, 'max-elements': 10,
  'max-element-segments': 3, 'max-data-segments': 3, 'max-instructions': 100,
};

// Vector instructions outnumber all others, so most modules do without some kinds.
const SMITH_INSTRUCTIONS = [
  'numeric,vector,reference,parametric,variable,table,memory,control',
  'numeric,reference,parametric,variable,table,memory,control',
  'numeric,parametric,variable,memory,control',
  'vector,parametric,variable,memory,control',
  'reference,parametric,variable,table,memory,control',
  'numeric,control',
];

// Objects need more types. No list of kinds of instruction has theirs, so there is none.
const SMITH_GC_SETTINGS = { 'gc-enabled': true, 'min-types': 6, 'max-types': 14, 'max-imports': 0 };

function smith(random, _work, usesGc) {
  const settings = {
    ...SMITH_SETTINGS,
    ...(usesGc ? SMITH_GC_SETTINGS : { 'allowed-instructions': random.pick(SMITH_INSTRUCTIONS) }),
    'simd-enabled': !random.oneIn(3),
    'memory64-enabled': random.oneIn(2),
    'disallow-traps': random.oneIn(3),
    'allow-start-export': random.oneIn(8),
    ...(random.oneIn(4) && !usesGc ? { 'available-imports': `${here}/imports.wat` } : { 'max-imports': 0 }),
  };
  const options = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  try {
    return run(['wasm-tools', 'smith', ...options], { input: randomBytes(8192, random.bits64()) });
  } catch (error) {
    if (error.message.includes('failed to generate module')) return null;  // from these bytes
    throw error;
  }
}

const BINARYEN_FEATURES = [
  'sign-ext', 'mutable-globals', 'nontrapping-float-to-int', 'bulk-memory', 'reference-types',
];
const BINARYEN_CHOICES = [
  'simd', 'threads', 'exception-handling', 'tail-call', 'multivalue', 'memory64', 'multimemory',
];

function binaryen(random, work, usesGc) {
  const features = [...BINARYEN_FEATURES, ...BINARYEN_CHOICES.filter(() => !random.oneIn(3))];
  if (usesGc) features.push('gc');
  writeFileSync(path.join(work, 'noise'), randomBytes((usesGc ? 2000 : 600) + random.below(1000), random.bits64()));
  run(['wasm-opt', '-ttf', 'noise', '-o', 'fuzz.wasm', '--quiet', '--mvp-features',
       ...features.map((name) => `--enable-${name}`), ...(random.oneIn(2) ? ['--no-fuzz-oob'] : [])],
  { cwd: work, env: { ...process.env, BINARYEN_CORES: '1' } });
  // Binaryen now and then reads a local that has no default before it has set it.
  const bytes = readFileSync(path.join(work, 'fuzz.wasm'));
  return !usesGc || WebAssembly.validate(bytes) ? bytes : null;
}

const csmithHeaders = () => path.resolve(findProgram('csmith'), '../../include/csmith');

function csmith(random, work) {
  run(['csmith', '--seed', random.below(2 ** 31), '--no-argc', '--max-funcs', 4,
       '--max-block-depth', 4, '--max-array-dim', 2, '-o', 'program.c'], { cwd: work });
  run([zig, 'cc', '-target', 'wasm32-freestanding', '-w', '-g0', '-s', '-fno-sanitize=undefined',
       random.pick(['-O1', '-O2', '-Os']), `-mcpu=${random.pick(['lime1', 'lime1+simd128+tail_call'])}`,
       `-I${here}/csmith`, `-I${csmithHeaders()}`, '-Wl,--no-entry', '-Wl,-z,stack-size=65536',
       'program.c', '-o', 'program.wasm'],
  { cwd: work, env: { ...process.env, ZIG_LOCAL_CACHE_DIR: path.join(work, 'zig-cache') } });
  return readFileSync(path.join(work, 'program.wasm'));
}

const lacking = (...programs) => programs.find((name) => !findProgram(name));

// `share` is of every hundred seeds, `passes` is how often a loop may run, and `lacks` names a tool
// that is not installed.
const SMITH = { generate: smith, passes: 1 << 8, lacks: () => lacking('wasm-tools') };
const BINARYEN = { generate: binaryen, passes: 1 << 8, lacks: () => lacking('wasm-tools', 'wasm-opt') };
export const GENERATORS = {
  smith: { ...SMITH, share: 50 },
  'smith-gc': { ...SMITH, share: 20, usesGc: true },
  binaryen: { ...BINARYEN, share: 19 },
  'binaryen-gc': { ...BINARYEN, share: 10, usesGc: true },
  csmith: {
    generate: csmith, share: 1, passes: 1 << 18,
    lacks: () => lacking('wasm-tools', 'csmith', zig) ??
      (existsSync(csmithHeaders()) ? undefined : 'libcsmith-dev'),
  },
};

// Any hundred seeds in a row give each generator its share, well mixed.
export function generatorFor(seed) {
  let slot = ((seed % 100) * 37) % 100;
  return Object.keys(GENERATORS).find((name) => (slot -= GENERATORS[name].share) < 0);
}

// Exports all state under plain names. smelt treats a table that is not exported differently, so
// only some modules show theirs.
function exposeState(bytes, random, usesGc) {
  const module = new Module(bytes);
  const named = (kind, prefix) => (index) => ({ name: `${prefix}${index}`, kind, index });
  const functions = module.exports.filter(({ kind }) => kind === Kind.func).map(({ index }) => index);
  module.exports = [
    ...[...new Set(functions)].map(named(Kind.func, 'f')),
    ...[...module.globals.keys()].map(named(Kind.global, 'global')),
    ...[...module.memories.keys()].map(named(Kind.memory, 'memory')),
    ...(random.oneIn(2) ? [...module.tables.keys()] : []).map(named(Kind.table, 'table')),
  ];
  if (usesGc) module.exports = withoutReferences(module, module.exports, random);
  return module.encode();
}

export const instructionCount = (bytes) =>
  new Module(bytes).bodies.reduce((sum, { code }) => sum + code.length, 0);

const LEAST_INSTRUCTIONS = 100;
const ATTEMPTS = 100;
// Some modules may make more calls than either engine's stack has room for. That takes long, so
// their trials end when a probe first stops a call.
const DEEP_RECURSION = 1 << 21;

// The trial for a seed. A module that has little code is passed over, and so are most of those that
// trap as they start.
export function generateTrial(name, seed, work) {
  const { generate, passes, usesGc } = GENERATORS[name];
  const random = new Random(name, seed);
  const isDeep = random.oneIn(8);
  const limits = { loop: passes, entry: isDeep ? DEEP_RECURSION : passes, isDeep };
  for (let attempt = 0; attempt < ATTEMPTS; ++attempt) {
    const generated = generate(random, work, usesGc);
    if (!generated || instructionCount(generated) < LEAST_INSTRUCTIONS) continue;
    const bytes = exposeState(generated, random, usesGc);
    const trial = record({ generator: name, seed, bytes, limits });
    if (trial && (trial.counts.calls > 0 || random.oneIn(8))) return trial;
  }
  throw new Error(`${name} made no useful module in ${ATTEMPTS} attempts`);
}
